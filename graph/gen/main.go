// Command gen runs gqlgen, and has it resolve an object's fields one after another.
//
// By default gqlgen starts a goroutine for each field that has a resolver. Ours answer from memory,
// so that only costs time, and it lets one query spread faster than its budget can stop it.
package main

import (
	"log"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/plugin"
)

type sequential struct{}

var _ plugin.CodeGenerator = sequential{}

func (sequential) Name() string { return "sequential" }

func (sequential) GenerateCode(data *codegen.Data) error {
	for _, object := range data.Objects {
		object.DisableConcurrency = true
	}
	return nil
}

func main() {
	settings, err := config.LoadConfigFromDefaultLocations()
	if err != nil {
		log.Fatal(err)
	}
	if err := api.Generate(settings, api.AddPlugin(sequential{})); err != nil {
		log.Fatal(err)
	}
}
