package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// A plugin is the shim of the harness with this name. The whole file is Skillgraph's.
type plugin string

const pluginHeader = "// Written by `skillgraph install`, which replaces it. `skillgraph uninstall` removes it.\n"

var errForeignFile = errors.New("the file was not written by skillgraph, so move it away")

var pluginCommand = lazy.Regexp(`(?m)^const command: string\[\] = (\[.*\]);`)

func (p plugin) command(file []byte) (command []string, err error) {
	if found := pluginCommand().FindSubmatch(file); found != nil && isOurs(file) {
		err = json.Unmarshal(found[1], &command)
	}
	return command, err
}

func isOurs(file []byte) bool { return bytes.Contains(file, bytes.TrimSpace([]byte(pluginHeader))) }

func (p plugin) with(file []byte, command []string) ([]byte, error) {
	switch foreign := len(file) > 0 && !isOurs(file); {
	case foreign && command == nil:
		return file, nil
	case foreign:
		return nil, errForeignFile
	case command == nil:
		return nil, nil
	}
	// One file is installed, because a harness loads each in the folder as a plugin.
	runner, _ := files.ReadFile("plugins/hook.ts")
	shim, _ := files.ReadFile("plugins/" + string(p) + ".ts")
	arguments, err := json.Marshal(command)
	runner = pluginCommand().ReplaceAllLiteral(runner,
		slices.Concat([]byte("const command: string[] = "), arguments, []byte(";")))
	runner = bytes.Replace(runner, []byte("export function"), []byte("function"), 1)
	shim = bytes.Replace(shim, []byte("import { hook } from \"./hook.js\";\n"), nil, 1)
	return slices.Concat([]byte(pluginHeader), runner, []byte("\n"), shim), err
}
