//! The macro that declares options.

/// Declares a struct of options, with the heading and the commands that they have by default.
///
/// ```text
/// /// The help.
/// #[option(method(argument), "VALUE", parser, resume: rule, other fields of `Flag`)]
/// field: Type = default,
/// ```
///
/// - The flag and Python's keyword are named after the library's method, unless `name` is given. Its
///   argument is a type, or `text`, `path`, `time` or nothing. Without brackets there is no method.
/// - The parser is one of [`parse`](crate::parse). A `Vec` of what it gives makes a flag that repeats.
/// - The rule is one of [`resume`](crate::resume), and says how a resume may change the field.
///
/// `nested` fields hold more options, and `other` fields are none. The macro named after `methods`
/// is made for the library, which calls it to get the methods.
#[macro_export]
macro_rules! options {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident in $heading:literal for $commands:expr, methods $methods:ident {$(
            $(
                $(#[doc = $help:literal])+
                #[option($method:ident $(($($argument:tt)*))?, $value:literal, $parser:expr,
                    resume: $rule:ident $(, $key:ident: $setting:expr)*)]
            )+
            $field:ident: $type:ty $(= $default:expr)?,
        )*}
        $(nested { $($(#[$nested_attribute:meta])* $nested:ident: $nested_type:ty,)* })?
        $(other { $($(#[$other_attribute:meta])* $other:ident: $other_type:ty,)* })?
    ) => {
        $(#[$attribute])*
        pub struct $name {
            $($($(#[doc = $help])+)+ pub $field: $type,)*
            $($($(#[$nested_attribute])* pub $nested: $nested_type,)*)?
            $($($(#[$other_attribute])* pub $other: $other_type,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $crate::or_default!($($default)?),)*
                    $($($nested: Default::default(),)*)?
                    $($($other: Default::default(),)*)?
                }
            }
        }

        impl $crate::Options for $name {
            fn flags() -> Vec<$crate::Flag> {
                let own = vec![$($($crate::Flag {
                    $($key: $setting,)*
                    help: concat!($($help),+).trim(),
                    value: $value,
                    ..$parser.flag::<$type>(stringify!($method), $heading, $commands)
                },)+)*];
                [own, $($(<$nested_type>::flags(),)*)?].concat()
            }

            fn take(&mut self, given: &$crate::Given) -> $crate::Result<()> {
                $(
                    let values = [$($parser.values(given, stringify!($method))?),+];
                    $crate::Field::fill(&mut self.$field, values.into_iter().flatten().collect());
                )*
                $($(self.$nested.take(given)?;)*)?
                Ok(())
            }

            fn forbidden_change(&self, earlier: &Self) -> Option<&'static str> {
                $($(if !$crate::resume::$rule(&earlier.$field, &self.$field) {
                    return Some(stringify!($method));
                })+)*
                None$($(.or(self.$nested.forbidden_change(&earlier.$nested)))*)?
            }
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! $methods {
            () => {
                $($($crate::method!($method $(($($argument)*))? $(#[doc = $help])+);)+)*
            };
        }
    };
}

/// The library's method for one option.
#[doc(hidden)]
#[macro_export]
macro_rules! method {
    ($name:ident $(#[$help:meta])+) => {};
    ($name:ident() $(#[$help:meta])+) => {
        $(#[$help])+
        pub fn $name(self) -> Self {
            self.option(stringify!($name), "true")
        }
    };
    ($name:ident(path) $($help:tt)+) => {
        $crate::method!(@ $name, impl Into<std::path::PathBuf>, |path| path.into(), $($help)+);
    };
    ($name:ident(time) $($help:tt)+) => {
        $crate::method!(@ $name, std::time::Duration, |time| $crate::parse::time_text(time), $($help)+);
    };
    ($name:ident(text) $($help:tt)+) => {
        $crate::method!($name(impl std::fmt::Display) $($help)+);
    };
    ($name:ident($type:ty) $($help:tt)+) => {
        $crate::method!(@ $name, $type, |value| value.to_string(), $($help)+);
    };
    (@ $name:ident, $type:ty, |$value:ident| $text:expr, $(#[$help:meta])+) => {
        $(#[$help])+
        pub fn $name(self, $value: $type) -> Self {
            self.option(stringify!($name), $text)
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! or_default {
    () => {
        Default::default()
    };
    ($value:expr) => {
        $value
    };
}
