fn main() -> std::process::ExitCode {
    verdiff::main()
}
