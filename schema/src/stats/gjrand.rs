//! What gjrand's `mcp` measures.

/// A run. Its p-values are one-sided: small is bad.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub subtests: Vec<Subtest>,
    /// Absent unless the run came to its end.
    pub overall: Option<Overall>,
}

/// One of the 13 subtests.
#[derive(Clone, Debug, PartialEq)]
pub struct Subtest {
    /// The program and its option: `z9 -t`.
    pub name: &'static str,
    /// The bytes that it read from the start of the input.
    pub bytes: u64,
    pub p_value: f64,
}

/// The smallest p-value, after allowing for there being 13.
#[derive(Clone, Debug, PartialEq)]
pub struct Overall {
    pub p_value: f64,
    /// The engine's own words for it.
    pub assessment: String,
}
