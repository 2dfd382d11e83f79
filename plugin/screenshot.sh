#!/usr/bin/env bash
# Remakes docs/images/editor.png: the CLAP on a virtual HiDPI display, learning a few noises.
# Needs Linux with ffmpeg, Xvfb, Mesa and ImageMagick.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# The demo clip, with its fan and phone, twice over; a hum, a hiss and a beeper are added to it.
hum='0.07*(between(t,4.6,6.2)+between(t,12.2,13.6))*(sin(754*t)+0.8*sin(2262*t)+0.7*sin(3770*t)+0.4*sin(5278*t))'
beeper='0.04*between(t,20.8,24)*lt(mod(t,0.5),0.4)*sin(24500*t)'
hiss="anoisesrc=a=0.2:d=24:seed=1,highpass=7000,highpass=7000,volume='between(t,16.2,17.6)+0.01':eval=frame"
ffmpeg -v error -stream_loop 1 -i assets/demo.flac -f lavfi -i "aevalsrc='$hum+$beeper':s=48000:d=24" \
    -f lavfi -i "$hiss" -filter_complex '[0]aresample=48000[demo];[demo][1][2]amix=3:normalize=0' "$work/scene.wav"

cargo build -p hushmark-plugin --lib --example clap_host
echo 'Xft.dpi: 192' >"$work/resources"
mkdir -p docs/images
XENVIRONMENT="$work/resources" xvfb-run -a -s '-screen 0 2240x1400x24' sh -c "
    target/debug/examples/clap_host target/debug/libhushmark_plugin.so '$work/scene.wav' 24 &
    sleep 22.5 && import -window root -strip docs/images/editor.png && wait"
