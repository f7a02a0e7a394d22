package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillgraph/skillgraph/internal/client/cli"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/server/embed"
)

const (
	// ownFlag saves the choice of an embedding model for the person's own registry, which is started without flags.
	ownFlag = "own"
	// noModel is the model's name that turns matching by meaning off.
	noModel = "none"
)

func addModelFlags(flags *pflag.FlagSet, model *embed.Options) {
	flags.StringVar(&model.Model, "embeddings-model", "",
		"also match by meaning, with all-MiniLM-L6-v2 (downloaded once), a model's folder, or the endpoint's model; or none")
	flags.StringVar(&model.URL, "embeddings-url", "",
		"an OpenAI-compatible endpoint that runs the model; its key is $SKILLGRAPH_EMBEDDINGS_KEY")
	flags.StringVar(&model.QueryPrefix, "embeddings-query-prefix", "", "what the model wants before a task")
	flags.StringVar(&model.DocumentPrefix, "embeddings-document-prefix", "", "what the model wants before a skill")
}

func savedModelPath(home own.Home) string {
	return filepath.Join(filepath.Dir(home.Database), "embeddings.json")
}

// chooseModel completes what the flags say. Without them, a server on the default database takes the saved choice.
func chooseModel(model embed.Options, home own.Home, onDefaultDatabase bool) (embed.Options, error) {
	if model.Model == noModel {
		return embed.Options{}, nil
	}
	model.Downloads = filepath.Join(filepath.Dir(home.Database), "models")
	if model.Model != "" || model.URL != "" || !onDefaultDatabase {
		model.Key = os.Getenv("SKILLGRAPH_EMBEDDINGS_KEY")
		return model, nil
	}
	data, err := os.ReadFile(savedModelPath(home))
	if err == nil {
		err = json.Unmarshal(data, &model)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return model, fmt.Errorf("%s cannot be read (%w); run `skillgraph serve --own --embeddings-model NAME` again",
			savedModelPath(home), err)
	}
	return model, nil
}

// setOwnModel saves a model once it is seen to work, and stops the registry so that it starts again with it.
func setOwnModel(command *cobra.Command, home own.Home, given embed.Options) error {
	if err := checkOwnFlags(command, given); err != nil {
		return cli.UsageError(err)
	}
	model, err := chooseModel(given, home, false)
	if err != nil {
		return err
	}
	message := "Your own registry now matches by words alone."
	if given.Model == noModel {
		err = safefile.Remove(savedModelPath(home))
	} else {
		message = "Your own registry now also matches by meaning. `skillgraph doctor` shows how many skills are embedded."
		err = saveModel(command, home, model)
	}
	if err != nil {
		return err
	}
	if _, err := home.Stop(command.Context()); errors.Is(err, own.ErrClaimed) {
		message = "Saved. Restart the `skillgraph serve` that runs on your database, and it will take the change."
	} else if err != nil {
		return err
	}
	if asJSON, _ := command.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(command.OutOrStdout()).Encode(map[string]string{"model": given.Model})
	}
	_, err = fmt.Fprintln(command.OutOrStdout(), message)
	return err
}

func checkOwnFlags(command *cobra.Command, model embed.Options) (err error) {
	command.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != ownFlag && !strings.HasPrefix(flag.Name, "embeddings-") {
			err = fmt.Errorf("--own saves only the --embeddings flags, and not --%s or its variable", flag.Name)
		}
	})
	switch {
	case model.Model == "":
		return errors.New("--own needs --embeddings-model all-MiniLM-L6-v2, or --embeddings-model none")
	case model.URL != "" && os.Getenv("SKILLGRAPH_EMBEDDINGS_KEY") != "":
		return errors.New("--own does not save a key; run `skillgraph serve` yourself for an endpoint that needs one")
	}
	return err
}

func saveModel(command *cobra.Command, home own.Home, model embed.Options) error {
	client, err := embed.New(model)
	if err != nil {
		return err
	}
	defer client.Close()
	err = client.Prepare(command.Context(), func(percent int, totalBytes int64) {
		size := humanize.Bytes(uint64(totalBytes)) //nolint:gosec // a size
		command.PrintErrf("Downloading %s: %d%% of %s\n", client.Model(), percent, size)
	})
	if err != nil {
		return err
	}
	if _, err := client.Ping(command.Context()); err != nil {
		return err
	}
	if client.InProcess() && !embed.IsDownloadable(model.Model) {
		if model.Model, err = filepath.Abs(model.Model); err != nil {
			return err
		}
	}
	data, _ := json.Marshal(model) //nolint:gosec // it has only strings, and leaves out the key
	return safefile.Write(savedModelPath(home), safefile.Private, data)
}
