package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// interruptible gives up on a read when the user interrupts the program, since nothing can cancel one of standard input.
func (a *app) interruptible(read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-a.interrupted:
		return nil, context.Canceled
	}
}

func (a *app) readAtMost(in io.Reader, limit int64) ([]byte, error) {
	return a.interruptible(func() ([]byte, error) { return io.ReadAll(io.LimitReader(in, limit)) })
}

// ask reads a line of standard input. At a terminal it asks a question first, and with secret, hides the answer.
func (a *app) ask(question string, secret bool) (string, error) {
	read := func() ([]byte, error) {
		lines := bufio.NewScanner(a.In)
		lines.Scan()
		return lines.Bytes(), lines.Err()
	}
	if file, ok := a.In.(*os.File); ok && isTerminal(file) {
		fmt.Fprint(a.Err, question)
		if state, err := term.GetState(int(file.Fd())); secret && err == nil {
			defer fmt.Fprintln(a.Err)
			defer func() { _ = term.Restore(int(file.Fd()), state) }() // an interrupt would leave the echo off
			read = func() ([]byte, error) { return term.ReadPassword(int(file.Fd())) }
		}
	}
	line, err := a.interruptible(read)
	return strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff")), err
}

func addYes(command *cobra.Command) *bool {
	return command.Flags().BoolP("yes", "y", false, "do not ask; needed without a terminal")
}

// preview says what a command would do. With --json, standard output is kept for the document.
func (a *app) preview(format string, args ...any) {
	if a.json {
		a.notef(format, args...)
	} else {
		a.printf(format, args...)
	}
}

// confirm asks a question at the terminal, and fails with the refusal unless the answer is yes.
func (a *app) confirm(question, refusal string) error {
	if !isTerminal(a.In) {
		return skill.Errorf(skill.Invalid, "%s: there is no terminal to ask at, so confirm with --yes", refusal)
	}
	if answer, _ := a.ask(question+" [y/N] ", false); strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes") {
		return nil
	}
	return skill.Errorf(skill.Invalid, "%s", refusal)
}

// readFile reads a file that the user named, or standard input for "-". It stops past the limit of a document.
func (a *app) readFile(path string) ([]byte, error) {
	in := a.In
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, &skill.Error{Code: skill.Invalid, Message: err.Error()}
		}
		defer file.Close()
		in = file
	}
	return a.readAtMost(in, 2*skillmd.MaxFileBytes+4) // UTF-16 takes up to twice the room
}

func (a *app) readText(path string) (string, error) {
	data, err := a.readFile(path)
	if err != nil {
		return "", err
	}
	text, err := skillmd.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// message joins the words of a task or message; a lone "-" is standard input.
func (a *app) message(words []string) (string, error) {
	if len(words) == 1 && words[0] == "-" {
		const most = 8 << 20
		data, err := a.readAtMost(a.In, most+1)
		if len(data) > most {
			return "", skill.Errorf(skill.TooLarge, "standard input is larger than the limit of 8 MiB")
		}
		return string(data), err
	}
	return strings.Join(words, " "), nil
}
