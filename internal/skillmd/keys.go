package skillmd

import (
	"reflect"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Keys that become fields of a skill. fieldKeys may have more.
const (
	keyName          = "name"
	keyDescription   = "description"
	keyNotFor        = "not_for"
	keyToolWhitelist = "tool_whitelist"
	keyUserFacing    = "user_facing"
	keyUserOnly      = "user_only"
	keyNoModel       = "disable-model-invocation"
	keySlash         = "slash"
)

// Keys that are kept as frontmatter, under these spellings.
const (
	keyMetadata      = "metadata"
	keyTools         = "tools"
	keyAllowedTools  = "allowed-tools"
	keyUserInvocable = "user-invocable"
	keyArgumentHint  = "argument-hint"
	keyWhenToUse     = "when_to_use"
	keyUseFor        = "use_for"
	keyLicense       = "license"
	keyCompatibility = "compatibility"
)

// Keys under metadata that let an export be read back exactly. docs/import.md describes them.
const (
	keyOriginalName        = "skillgraph_name"
	keyOriginalDescription = "skillgraph_description"
	keyOriginalMetadata    = "skillgraph_metadata"
	keyEncoded             = "skillgraph_json"
	keyUnlisted            = "skillgraph_unlisted"
	keyBodyForm            = "skillgraph_body"
	keyOwnFiles            = "skillgraph_files"
	// keyRendered marks a copy for an agent, whose body is not what the author wrote.
	keyRendered = "skillgraph_rendered"
)

// Values of keyBodyForm.
const (
	bodyUntrimmed = "untrimmed"
	bodyVerbatim  = "verbatim"
)

// A fieldKey stands for one field of a skill, and depends on no other key.
// It is left out of a file where write gives no text.
type fieldKey struct {
	name  string
	read  func(c *skill.Content, value any)
	write func(c *skill.Content) string
}

var fieldKeys = []fieldKey{
	textKey(keyNotFor, func(c *skill.Content) *string { return &c.NotFor }),
	textKey(keySlash, func(c *skill.Content) *string { return &c.Slash }),
	namesKey("applies_to", func(c *skill.Content) *[]string { return &c.AppliesTo }),
}

func textKey(name string, field func(*skill.Content) *string) fieldKey {
	return fieldKey{
		name:  name,
		read:  func(c *skill.Content, value any) { *field(c) = asText(value) },
		write: func(c *skill.Content) string { return *field(c) },
	}
}

func namesKey(name string, field func(*skill.Content) *[]string) fieldKey {
	return fieldKey{
		name:  name,
		read:  func(c *skill.Content, value any) { *field(c) = asNames(value) },
		write: func(c *skill.Content) string { return joinNames(*field(c)) },
	}
}

var (
	// metadataKeys may also stand under metadata.
	metadataKeys = func() []string {
		keys := []string{keyToolWhitelist, keyUserFacing, keyUserOnly}
		for _, key := range fieldKeys {
			keys = append(keys, key.name)
		}
		return keys
	}()
	proseKeys = []string{keyName, keyDescription, keyNotFor, keyArgumentHint, keyWhenToUse, keyUseFor, keyCompatibility}

	// A "+" is what a pasted diff leaves before a key.
	keyNoise  = strings.NewReplacer("-", "", "_", "", " ", "", "+", "")
	knownKeys = func() map[string]string {
		known := map[string]string{}
		for _, key := range slices.Concat(metadataKeys, proseKeys, []string{
			keyNoModel, keyMetadata, keyTools, keyAllowedTools, keyUserInvocable, keyLicense,
		}) {
			known[keyNoise.Replace(key)] = key
		}
		return known
	}()
)

// canonicalKey returns the usual spelling of a known key, and any other key as it is.
func canonicalKey(key string) string {
	if known, ok := knownKeys[keyNoise.Replace(strings.ToLower(key))]; ok {
		return known
	}
	return key
}

func isKnown(key string) bool { return knownKeys[keyNoise.Replace(strings.ToLower(key))] != "" }

func isProse(key string) bool { return slices.Contains(proseKeys, canonicalKey(key)) }

// indexEntries maps entries by their canonical key. A known key without a value is as if absent.
func indexEntries(entries []entry) (map[string]entry, error) {
	header := map[string]entry{}
	for _, e := range entries {
		if e.value == nil && isKnown(e.key) {
			continue
		}
		key := canonicalKey(e.key)
		if first, ok := header[key]; ok && !reflect.DeepEqual(first.value, e.value) {
			return nil, refuse(e.line, "%s is also given on line %d, with another value; keep one", e.key, first.line)
		}
		header[key] = e
	}
	return header, nil
}
