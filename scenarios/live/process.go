package live

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/host/calls"
)

// process is one life of a queue manager.
type process struct {
	machine *machine
	command *exec.Cmd
	log     bytes.Buffer
	// gone ends when it has exited.
	gone    context.Context
	account *account

	address         string
	conn            *calls.Conn
	ready, stopping bool
	lastTag         calls.Tag
	pending         map[calls.Tag]func(*calls.Response)
	frame           []byte
}

// spawn never returns nil. If it fails, so does the run.
func (m *machine) spawn() *process {
	n := m.network
	p := &process{machine: m, pending: map[calls.Tag]func(*calls.Response){}}
	p.command = exec.Command(n.command[0], slices.Concat(n.command[1:], m.flags)...)
	p.command.Stderr, p.command.SysProcAttr = &p.log, apart()
	events := filepath.Join(n.folder, fmt.Sprintf("events%d-%d", m.node.ID, m.lives))
	var unopened error
	p.account, unopened = n.witness.open(m, events)
	input, noInput := p.command.StdinPipe()
	output, noOutput := p.command.StdoutPipe()
	gone, exited := context.WithCancel(context.Background())
	err := errors.Join(unopened, noInput, noOutput)
	if p.gone = gone; err == nil {
		err = p.command.Start()
	}
	if err != nil {
		exited()
		n.fail(err)
		return p
	}
	_, _ = input.Write(admin.Encode(briefing{events, n.world.Tuning})) // If it has exited, that is reported.
	go p.follow(output, exited)
	return p
}

// post is for news that counts only while this is the machine's process, and waits while it is paused.
func (p *process) post(news func()) {
	var tell func()
	tell = func() {
		if m := p.machine; m.process == p && m.pauses > 0 {
			m.postponed = append(m.postponed, tell)
		} else if m.process == p {
			news()
		}
	}
	p.machine.network.post(tell)
}

func (p *process) follow(output io.Reader, exited func()) {
	address, err := bufio.NewReader(output).ReadString('\n')
	go func() {
		_ = p.command.Wait() // Its state says how it ended.
		exited()
	}()
	if err == nil {
		p.attend(strings.TrimSpace(address))
	}
	select {
	case <-p.gone.Done():
	case <-time.After(calls.HandshakeTime):
	}
	p.post(p.ended)
}

// attend connects the machine's applications, and returns when that connection has ended.
func (p *process) attend(address string) {
	p.machine.network.post(func() { p.address = address })
	var conn *calls.Conn
	for m := p.machine; conn == nil; time.Sleep(tick) {
		if conn, _ = calls.Dial(p.gone, address, m.own.TLS(m.node.Name), calls.Greeting{KeepAll: true}); conn == nil && p.gone.Err() != nil {
			return
		}
	}
	defer conn.Close()
	p.post(func() {
		p.conn, p.ready = conn, true
		p.machine.changed()
	})
	for frames, err := conn.Read(); err == nil; frames, err = conn.Read() {
		for _, frame := range frames {
			var response calls.Response
			if response.Decode(slices.Clone(frame)) != nil {
				return
			}
			p.post(func() { p.answered(&response) })
		}
	}
}

// ended leaves the run with no result, unless a fault asked for it.
func (p *process) ended() {
	m := p.machine
	p.kill()
	if !p.stopping || p.command.ProcessState.ExitCode() > 0 {
		m.network.fail(fmt.Errorf("%s ended by itself (%v):\n%s", m.node.Name, p.command.ProcessState, &p.log))
	}
	m.kill()
	m.start()
}

// signal does nothing if there is no process.
func (p *process) signal(signal os.Signal) {
	if p != nil && p.command.Process != nil {
		_ = p.command.Process.Signal(signal) // If it has exited, that is reported.
	}
}

func (p *process) kill() {
	p.signal(os.Kill)
	if <-p.gone.Done(); p.account != nil {
		p.account.complete = true
	}
}
