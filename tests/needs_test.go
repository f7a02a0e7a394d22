package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// needsStart has a skill that needs much. The machine has the program pyrometer and the variable KILN_KEY.
func needsStart(t *testing.T) syncDesk {
	s := rig.Start(t, server.Config{NoSeeds: true})
	d := syncDesk{installLogin(t, s.Caller), s}
	s.Must(`mutation { putToolNative(input: {name: "vent_kiln", cliCommand: "ventctl open"}) { id } }`, nil)
	d.write(d.at("from/kiln/SKILL.md"), `---
name: kiln
description: Fire glazed stoneware.
compatibility: Needs a kiln of 16 amps.
user_facing: true
metadata:
  openclaw:
    requires: {bins: [pyrometer, conectl], anyBins: [pyrometer, probe], env: [KILN_KEY, GLAZE_KEY]}
---
Call vent_kiln.
`)
	d.must("import", "from")
	d.write(d.at("bin/pyrometer"), "#!/bin/sh\n: > '"+d.at("ran")+"'\n")
	d.check(os.Chmod(d.at("bin/pyrometer"), 0o700))
	d.env = append(d.env, "KILN_KEY=hunter2", "PATH="+d.at("bin")+string(os.PathListSeparator)+filepath.Dir(d.program))
	return d
}

func TestEveryRouteOnThisMachineSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	d := needsStart(t)
	bridge := mcpConnect(t, &mcp.CommandTransport{Command: d.command("mcp")})
	texts := []string{
		d.must("get", "kiln"),
		d.must("match", "fire glazed stoneware in the kiln"),
		d.hookSays("UserPromptSubmit", "prompt", "/kiln mugs"),
		bridge.call("get_skill", rig.Vars{"name": "kiln"}),
	}
	assertContains(t, d.must("get", "kiln", "--json"), `"lacks"`)
	assertContains(t, d.must("doctor"), "lacks the program conectl, for kiln", "ventctl", "GLAZE_KEY")
	assertLacks(t, d.must("doctor"), "pyrometer", "probe", "KILN_KEY", "hunter2")
	rig.AwaitPrefetch(t, d.home)
	d.server.Stop()
	for _, text := range append(texts, d.must("get", "kiln")) {
		assertContains(t, text, "Compatibility: Needs a kiln of 16 amps.", "This machine lacks", "conectl", "GLAZE_KEY")
		assertLacks(t, text, "pyrometer", "probe", "KILN_KEY", "hunter2", "requires skills")
	}
	assertContains(t, texts[0], "the programs conectl, ventctl;")
	if _, err := os.Stat(d.at("ran")); err == nil {
		t.Error("a program was run")
	}
}

func TestTheServerSaysWhatASkillNeedsAndNothingOfItsOwnMachine(t *testing.T) {
	t.Parallel()
	s := needsStart(t).server
	const turn = `query($message: String!) { turn(message: $message) { message learnedSkills } }`
	overHTTP := mcpOverHTTP(t, s.Caller)
	for _, text := range []string{
		overHTTP.call("get_skill", rig.Vars{"name": "kiln"}),
		s.Must(turn, rig.Vars{"message": "/kiln mugs"}).Body,
		s.Must(turn, rig.Vars{"message": "fire glazed stoneware in the kiln"}).Body,
	} {
		assertContains(t, text, "16 amps", "The skill needs the programs pyrometer, conectl;", "KILN_KEY, GLAZE_KEY")
		assertLacks(t, text, "lacks")
	}
	assertContains(t, overHTTP.call("read_skill_file", rig.Vars{"name": "kiln", "path": "SKILL.md"}), "16 amps")
}
