//! The `webrain` program.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == webrain_pdf::CHILD_ARGUMENT) {
        return webrain_pdf::serve();
    }
    webrain::cli::main()
}
