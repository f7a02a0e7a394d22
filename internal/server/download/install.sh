#!/bin/sh
# Installs this server's release of the skillgraph command in $SKILLGRAPH_BIN, or else in ~/.local/bin.
set -eu

server={{quote .Server}}

fail() {
	echo "skillgraph: $*; nothing was installed" >&2
	exit 1
}

has() { command -v "$1" >/dev/null; }

choose_build() {
	os=$(uname -s | tr '[:upper:]' '[:lower:]') arch=$(uname -m) program=skillgraph
	case $os in mingw* | msys* | cygwin*) os=windows program=skillgraph.exe ;; esac
	case $arch in x86_64) arch=amd64 ;; aarch64) arch=arm64 ;; esac
	case $os-$arch in
{{- range $platform, $build := .Builds}}
	{{$platform}}) file={{quote $build.Name}} sum={{$build.Sum}} ;;
{{- end}}
	*) fail "the server has no build for $os-$arch, only for {{.Platforms}}; its operator can add others with serve --dist" ;;
	esac
}

download() {
	if has curl; then curl -fsS -o "$work/$file" "$server/download/$file"; else wget -q -O "$work/$file" "$server/download/$file"; fi ||
		fail "$server/download/$file could not be fetched"
	if has sha256sum; then got=$(sha256sum <"$work/$file"); else got=$(shasum -a 256 <"$work/$file"); fi
	[ "${got%% *}" = "$sum" ] || fail "$file does not have the checksum of its release"
}

unpack() {
	case $file in *.tar.gz)
		tar -xzf "$work/$file" -C "$work"
		file=${file%.tar.gz}/$program
		;;
	esac
}

main() {
	choose_build
	bin=${SKILLGRAPH_BIN:-$HOME/.local/bin}
	mkdir -p "$bin"
	work=$(mktemp -d "$bin/.skillgraph.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	download
	unpack
	chmod 755 "$work/$file"
	version=$("$work/$file" version) || fail "the server's build does not run on this machine"
	mv -f "$work/$file" "$bin/$program"
	echo "Installed $version in $bin."
	case :$PATH: in *:"$bin":*) ;; *) echo "That folder is not on your PATH, where agents look for it. Add it in your shell's profile." ;; esac
	echo "Next: skillgraph login $server && skillgraph install"
}

# The last line, so that a script that was cut short does nothing.
main
