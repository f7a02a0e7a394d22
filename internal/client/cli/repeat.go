package cli

import (
	"io"
	"reflect"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// checkRepeatedFlags refuses a command line that gives different values to a flag that holds only one.
// The parser would keep the last without a word. Any other mistake is left for the parser to report.
func checkRepeatedFlags(command *cobra.Command, args []string) error {
	flags := pflag.NewFlagSet(command.Name(), pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(command.LocalFlags())
	flags.AddFlagSet(command.InheritedFlags())

	var repeated error
	given := map[string]string{}
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		earlier, seen := given[flag.Name]
		if seen && earlier != value && !isList(flag.Value) {
			// The values are left out, since one may be a token.
			repeated = usagef("--%s takes one value, and was given different ones", flag.Name)
		}
		given[flag.Name] = value
		return repeated
	})
	return repeated
}

// isList reports whether a flag gathers its values: it is one of pflag's lists, or its own type is a slice.
func isList(value pflag.Value) bool {
	_, builtIn := value.(pflag.SliceValue)
	return builtIn || reflect.Indirect(reflect.ValueOf(value)).Kind() == reflect.Slice
}
