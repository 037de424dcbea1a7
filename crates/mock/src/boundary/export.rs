//! Gives safe functions their C names.

/// Exports functions that return an `hsa_status_t`. Each call passes through [`crate::api::call`], and is traced with
/// its arguments, but for those whose names start with `_`.
macro_rules! export {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident($runtime:tt: &Runtime $(, $argument:ident: $type:ty)* $(,)?) -> $result:ty { $($body:tt)* }
    )*) => {$(
        $(#[$attribute])*
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) -> $crate::status::Status {
            $crate::api::call(
                stringify!($name),
                |$runtime: &Runtime| -> $result { $($body)* },
                &[$((stringify!($argument), &$argument)),*],
            )
        }
    )*};
}

/// Exports one function under several names, and passes it the name that was called before its arguments.
macro_rules! export_as {
    ($function:path, $arguments:tt -> $result:ty, [$($name:ident)*]) => {
        $($crate::boundary::export_as!(@one $name, $function, $arguments -> $result);)*
    };
    (@one $name:ident, $function:path, ($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        pub(in crate::api) extern "C" fn $name($($argument: $type),*) -> $result {
            $function(stringify!($name), $($argument),*)
        }
    };
}

pub(crate) use {export, export_as};
