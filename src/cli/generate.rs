//! `understudy generate`: man pages, completions and the reference, from the same source as `--help`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Subcommand};
use clap_complete::Shell;
use dsl::diagnostic::{Diagnostic, Result};

use super::{CommandLine, print_lines, reference};

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy generate completions bash")]
pub struct Arguments {
    #[command(subcommand)]
    product: Product,
}

#[derive(Debug, Subcommand)]
enum Product {
    /// Print the completion script for a shell
    #[command(after_help = "Example:\n  understudy generate completions zsh")]
    Completions {
        /// The shell that is to read it
        shell: Shell,
    },
    /// Print a reference of all commands as Markdown
    #[command(after_help = "Example:\n  understudy generate reference")]
    Reference,
    /// Write a man page for each command
    #[command(after_help = "Example:\n  understudy generate man ~/.local/share/man/man1")]
    Man {
        /// Where the pages go
        folder: PathBuf,
    },
}

pub fn main(arguments: Arguments) -> Result<ExitCode> {
    let mut command = CommandLine::command();
    match arguments.product {
        Product::Completions { shell } => {
            let mut script: Vec<u8> = Vec::new();
            clap_complete::generate(shell, &mut command, "understudy", &mut script);
            print_lines(String::from_utf8_lossy(&script).lines().map(String::from))?;
        }
        Product::Reference => print_lines([reference::page(command)])?,
        Product::Man { folder } => {
            fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(command, &folder))
                .map_err(|error| {
                Diagnostic::new(format!("Cannot write in {}: {error}", folder.display()))
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
