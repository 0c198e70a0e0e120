//! The `webrain` program.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == webrain_documents::CHILD_ARGUMENT) {
        return webrain_documents::serve();
    }
    webrain::cli::main()
}
