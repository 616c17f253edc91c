package apps

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"strings"
)

// crack also has hashcat run its self-test for the mode. Without -D it takes no CPU.
const crack = "hashcat -D1,2 --potfile-disable --restore-disable --logfile-disable"

func hashcat() application {
	return application{
		name: "hashcat", needs: map[string]string{"hashcat": "hashcat"},
		usual: func(s *session) { s.runLine(":gocl\n", crack+" -m0 -a3 %x ?l?l?l?l", md5.Sum([]byte("gocl"))) },
		wide: func(s *session) {
			for _, options := range []string{
				"-m100 -O", // SHA-1, in the hand-unrolled kernels
				"-m1700",   // SHA-512
				"-m17400",  // SHA-3
				"-m1800",   // sha512crypt
				"-m3200",   // bcrypt, which lives in local memory
				"-m8900",   // scrypt
				"-m1500",   // descrypt
				"-m11700",  // Streebog, with large tables
				"-m13100",  // Kerberos, with RC4
				"-m13400",  // KeePass, with AES and Twofish
				"-m17200",  // PKZIP, which inflates
				"-m22000",  // WPA
			} {
				crackExample(s, options)
			}
			s.runLine(`Speed.#1\.+: +[1-9]`, crack+" -b -m0")
		},
	}
}

// crackExample finds the password of the example that hashcat has for a mode.
func crackExample(s *session, options string) {
	var examples map[string]struct {
		Hash     string `json:"example_hash"`
		Password string `json:"example_pass"`
	}
	out := s.runLine("example_hash", "hashcat --example-hashes --machine-readable --quiet %s", strings.Fields(options)[0])
	if err := json.NewDecoder(strings.NewReader(out)).Decode(&examples); err != nil {
		s.failf("%s: %v", options, err)
	}
	for _, example := range examples {
		s.write("hash", example.Hash)
		s.write("words", fmt.Sprintf("not this one\n%s\nnor this one\n", example.Password))
		s.runLine(`Status\.+: Cracked`, crack+" %s -a0 hash words", options)
	}
}
