package skillmd

import (
	"path"

	"go.yaml.in/yaml/v3"
)

// CodexSettings is the file in a skill's folder where Codex looks for what others take from the frontmatter.
const CodexSettings = "agents/openai.yaml"

const keyPolicy, keyImplicit = "policy", "allow_implicit_invocation"

// readCodexSettings returns none for a file that Codex could not read either.
func readCodexSettings(data []byte) (settings, policy map[string]any) {
	if yaml.Unmarshal(data, &settings) != nil || settings == nil {
		settings = map[string]any{}
	}
	policy, ok := settings[keyPolicy].(map[string]any)
	if !ok {
		policy = map[string]any{}
	}
	return settings, policy
}

func forbidsImplicitUse(data []byte) bool {
	_, policy := readCodexSettings(data)
	allowed, given := asFlag(policy[keyImplicit])
	return given && !allowed
}

// ForbidImplicitUse returns Codex's settings with the one that keeps a skill from the model.
func ForbidImplicitUse(data []byte) []byte {
	settings, policy := readCodexSettings(data)
	if policy[keyImplicit] == false {
		return data
	}
	policy[keyImplicit] = false
	settings[keyPolicy] = policy
	data, _ = yaml.Marshal(settings) // it was decoded from YAML
	return data
}

// heedCodex makes a skill user-only if its settings for Codex say so.
func (f *Folder) heedCodex(d *Document) {
	const limit = 64 << 10
	name := path.Join(f.dir(), CodexSettings)
	if !f.bundles || d.UserOnly {
		return
	}
	if _, reason := f.tree.stat(name); reason != "" {
		return
	}
	if data, err := f.tree.read(name, limit); err == nil && forbidsImplicitUse(data) {
		invocable, given := d.Frontmatter.Object()[keyUserInvocable].(bool)
		d.UserOnly = true
		d.UserFacing = d.UserFacing || invocable || !given
		d.LacksCommand = false
	}
}
