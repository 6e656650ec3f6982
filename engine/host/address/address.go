// Package address says where on a real network a queue manager is.
package address

import (
	"cmp"
	"errors"
	"hash/crc32"
	"net"
	"strconv"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
)

const loopback = "127.0.0.1"

// The default ports lie below those that systems hand out.
const firstPort, ports = 12_000, 20_000

// Default is on loopback, at a port that follows from the name.
func Default(name defs.Name) string {
	return net.JoinHostPort(loopback, strconv.Itoa(firstPort+int(crc32.ChecksumIEEE([]byte(name))%ports)))
}

// Parse reads "HOST:PORT". With no host it is on loopback.
func Parse(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	_, notPort := strconv.ParseUint(port, 10, 16)
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '/' }
	if err != nil || notPort != nil || strings.ContainsFunc(host, odd) {
		return "", errors.New(`is not an address such as "hub.example.com:1881", "[::1]:1881" or ":1881"`)
	}
	return net.JoinHostPort(cmp.Or(host, loopback), port), nil
}
