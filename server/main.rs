fn main() -> std::process::ExitCode {
    whichrules::run()
}
