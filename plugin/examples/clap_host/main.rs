//! A small CLAP host for X11 that shows the editor while it loops a recording through the plugin, unheard.

#[cfg(target_os = "linux")]
mod host;
#[cfg(target_os = "linux")]
mod instance;

#[cfg(target_os = "linux")]
fn main() -> anyhow::Result<()> {
    host::run()
}

#[cfg(not(target_os = "linux"))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("this host needs Linux and X11")
}
