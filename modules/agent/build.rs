mod stamp;

fn main() -> std::io::Result<()> {
    println!("cargo::rustc-env=UNDERSTUDY_STAMP={}", stamp::of("../..".as_ref())?);
    Ok(())
}
