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

// interruptible gives up on a read when the user interrupts the program,
// since nothing can cancel one of standard input.
func (s *streams) interruptible(read func() ([]byte, error)) ([]byte, error) {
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
	case <-s.interrupted:
		return nil, context.Canceled
	}
}

func (s *streams) readAtMost(in io.Reader, limit int64) ([]byte, error) {
	return s.interruptible(func() ([]byte, error) { return io.ReadAll(io.LimitReader(in, limit)) })
}

// ask reads a line of standard input. At a terminal it asks a question first, and with secret, hides the answer.
func (s *streams) ask(question string, secret bool) (string, error) {
	read := func() ([]byte, error) {
		lines := bufio.NewScanner(s.in)
		lines.Scan()
		return lines.Bytes(), lines.Err()
	}
	if file, ok := s.in.(*os.File); ok && isTerminal(file) {
		fmt.Fprint(s.err, question)
		if state, err := term.GetState(int(file.Fd())); secret && err == nil {
			defer fmt.Fprintln(s.err)
			defer func() { _ = term.Restore(int(file.Fd()), state) }() // an interrupt would leave the echo off
			read = func() ([]byte, error) { return term.ReadPassword(int(file.Fd())) }
		}
	}
	line, err := s.interruptible(read)
	return strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff")), err
}

func addYes(command *cobra.Command, yes *bool) {
	command.Flags().BoolVarP(yes, "yes", "y", false, "do not ask; needed without a terminal")
}

// preview says what a command would do. With --json, standard output is kept for the document.
func (s *streams) preview(format string, args ...any) {
	if s.json {
		s.notef(format, args...)
	} else {
		s.printf(format, args...)
	}
}

// confirm asks a question at the terminal, and fails with the refusal unless the answer is yes.
func (s *streams) confirm(question, refusal string) error {
	if !isTerminal(s.in) {
		return skill.Errorf(skill.Invalid, "%s: there is no terminal to ask at, so confirm with --yes", refusal)
	}
	if answer, _ := s.ask(question+" [y/N] ", false); strings.EqualFold(answer, "y") ||
		strings.EqualFold(answer, "yes") {
		return nil
	}
	return skill.Errorf(skill.Invalid, "%s", refusal)
}

// readFile reads a file that the user named, or standard input for "-". It stops past the limit of a document.
func (s *streams) readFile(path string) ([]byte, error) {
	in := s.in
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, &skill.Error{Code: skill.Invalid, Message: err.Error()}
		}
		defer file.Close()
		in = file
	}
	return s.readAtMost(in, 2*skillmd.MaxFileBytes+4) // UTF-16 takes up to twice the room
}

func (s *streams) readText(path string) (string, error) {
	data, err := s.readFile(path)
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
func (s *streams) message(words []string) (string, error) {
	if len(words) == 1 && words[0] == "-" {
		const maxMessageBytes = 8 << 20
		data, err := s.readAtMost(s.in, maxMessageBytes+1)
		if len(data) > maxMessageBytes {
			return "", skill.Errorf(skill.TooLarge, "standard input is larger than the limit of 8 MiB")
		}
		return string(data), err
	}
	return strings.Join(words, " "), nil
}
