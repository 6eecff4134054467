//! The `lifejump` binary. The command itself is the library's module `cli`.

#[global_allocator]
static ALLOCATOR: lifejump::CountingAllocator = lifejump::cli::ALLOCATOR;

fn main() {
    lifejump::cli::run(std::env::args_os().collect())
}
