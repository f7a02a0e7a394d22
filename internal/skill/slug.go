package skill

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// MaxFolderLength is the longest name that the Agent Skills format allows.
const MaxFolderLength = 64

var (
	standardName = lazy.Regexp(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	// Windows cannot create a file or folder with a device's name.
	deviceName = lazy.Regexp(`(?i)^(con|prn|aux|nul|com[1-9]|lpt[1-9])(\.|$)`)
)

// Slug lowercases name and turns each run of anything but letters and digits
// into one hyphen, with none at the edges. A combining mark is part of its
// letter: Hindi and Thai write their vowels so.
func Slug(name string) string {
	var slug strings.Builder
	inWord := false
	for _, r := range norm.NFC.String(strings.ToLower(name)) {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if !inWord && slug.Len() > 0 {
				slug.WriteByte('-')
			}
			slug.WriteRune(r)
			inWord = true
		case inWord && unicode.In(r, unicode.Mn, unicode.Mc) && !unicode.Is(unicode.Variation_Selector, r):
			slug.WriteRune(r)
		default:
			inWord = false
		}
	}
	return slug.String()
}

// IsStandardName reports whether the Agent Skills format allows name.
func IsStandardName(name string) bool {
	return len(name) <= MaxFolderLength && standardName().MatchString(name)
}

// FolderName returns a stable name that the Agent Skills format allows. It is
// the slug where that is valid; otherwise the slug's ASCII part and a hash, so
// that different slugs keep different folders.
func FolderName(name string) string {
	slug := Slug(name)
	const reserved = "synced" // Claude Code keeps its own downloads there, and loads no skill from it
	if IsStandardName(slug) && !deviceName().MatchString(slug) && slug != reserved {
		return slug
	}
	suffix := "-" + HashOf(slug).String()[:8]
	stem := Slug(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return r
	}, norm.NFD.String(slug)))
	if stem == "" {
		stem = "skill"
	}
	return strings.TrimRight(stem[:min(len(stem), MaxFolderLength-len(suffix))], "-") + suffix
}

// madeFolder finds the ending that FolderName adds.
var madeFolder = lazy.Regexp(`-[0-9a-f]{8}$`)

// MayShareFolder reports whether another slug can have the same folder as this one.
func MayShareFolder(slug string) bool { return madeFolder().MatchString(FolderName(slug)) }
