//! How `--resume` may change an option. Each rule is given the earlier value, then the new one.

pub fn free<T>(_: &T, _: &T) -> bool {
    true
}

pub fn same<T: PartialEq>(earlier: &T, now: &T) -> bool {
    earlier == now
}

pub fn same_in_any_order<T: PartialEq>(earlier: &[T], now: &[T]) -> bool {
    earlier.iter().all(|item| now.contains(item)) && now.iter().all(|item| earlier.contains(item))
}

pub fn grows<T: PartialOrd>(earlier: &T, now: &T) -> bool {
    earlier <= now
}
