// Package certs is `glass certs`: key stores and a trust store without openssl or keytool.
package certs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glassbroker/internal/certs"
)

const (
	authorityFile    = "ca.pem"
	authorityKeyFile = "ca.key"
	trustStoreFile   = "ca.p12"

	public  fs.FileMode = 0o644
	private fs.FileMode = 0o600
)

var (
	legalName = regexp.MustCompile(`^[\pL\pN][\pL\pN._@-]*$`)
	legalHost = regexp.MustCompile(`^(\*\.)?[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$`)
)

// Command is `glass certs`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "certs NAME[=HOST,...]...",
		Short: "Make a certificate authority, and certificates signed by it, for a lab or a laptop",
		Long: "Writes NAME.pem, a key store for CN=NAME that is valid for a year. A broker's needs every host in its\n" +
			"advertised.listeners; a client's needs none. The trust store is ca.pem. The folder's authority is made on the\n" +
			"first run and signs on later ones. No file is ever replaced.",
		Example: "  glass certs broker=localhost,127.0.0.1 alice\n  glass certs --dir secrets --password changeit kafka-1=kafka-1,localhost",
	}
	folder := command.Flags().String("dir", "certs", "the `FOLDER` to write to")
	password := command.Flags().String("password", "", "also write PKCS12 stores, NAME.p12 and ca.p12, with this `PASSWORD`")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if command.Flags().Changed("password") && *password == "" {
			return errors.New("--password is empty. Leave it out for PEM files alone")
		}
		subjects, err := parseSubjects(args)
		if err != nil {
			return err
		}
		files, err := plan(*folder, subjects, *password)
		if err != nil {
			return err
		}
		return write(command.OutOrStdout(), *folder, files)
	}
	return command
}

type subject struct {
	name  string
	hosts []string
}

func parseSubjects(args []string) ([]subject, error) {
	if len(args) == 0 {
		return nil, errors.New("name a certificate to make, such as broker=localhost,127.0.0.1")
	}
	var subjects []subject
	for _, arg := range args {
		name, hosts, hasHosts := strings.Cut(arg, "=")
		// Without regard to case, as a Mac names files.
		isTaken := func(other subject) bool { return strings.EqualFold(other.name, name) }
		switch {
		case !legalName.MatchString(name) || len([]rune(name)) > 64:
			return nil, fmt.Errorf("%q cannot name a certificate: use up to 64 letters, digits and . _ @ -", name)
		case strings.EqualFold(name, "ca"):
			return nil, errors.New("ca is the authority's own name: choose another")
		case slices.ContainsFunc(subjects, isTaken):
			return nil, fmt.Errorf("%s is named twice. For several hosts write %s=HOST,HOST", name, name)
		}
		next := subject{name: name}
		if hasHosts {
			next.hosts = strings.Split(hosts, ",")
		}
		for _, host := range next.hosts {
			if net.ParseIP(host) == nil && !legalHost.MatchString(host) {
				return nil, fmt.Errorf("%q is not a host name or an IP address. Leave out any port", host)
			}
		}
		subjects = append(subjects, next)
	}
	return subjects, nil
}

type file struct {
	name    string
	content []byte
	mode    fs.FileMode
	purpose string
}

// plan makes every file in memory, so that a mistake writes nothing.
func plan(folder string, subjects []subject, password string) ([]file, error) {
	authority, files, err := authorityOf(folder)
	if err != nil {
		return nil, err
	}
	if password != "" && !exists(filepath.Join(folder, trustStoreFile)) {
		store, err := authority.TrustStorePKCS12(password)
		if err != nil {
			return nil, err
		}
		files = append(files, file{trustStoreFile, store, public, "trust store (PKCS12)"})
	}
	for _, subject := range subjects {
		identity, err := authority.Issue(subject.name, subject.hosts...)
		if err != nil {
			return nil, err
		}
		owner := "CN=" + subject.name
		if subject.hosts != nil {
			owner += ", valid for " + strings.Join(subject.hosts, ", ")
		}
		files = append(files, file{subject.name + ".pem", identity.PEM(), private, "key store (PEM) of " + owner})
		if password == "" {
			continue
		}
		store, err := identity.PKCS12(password)
		if err != nil {
			return nil, err
		}
		files = append(files, file{subject.name + ".p12", store, private, "key store (PKCS12) of " + owner})
	}
	return files, nil
}

// authorityOf reads the folder's authority, or makes one and gives its files.
func authorityOf(folder string) (*certs.Authority, []file, error) {
	certificatePath := filepath.Join(folder, authorityFile)
	if !exists(certificatePath) {
		authority, err := certs.NewAuthority("Glassbroker test authority")
		if err != nil {
			return nil, nil, err
		}
		return authority, []file{
			{authorityKeyFile, authority.KeyPEM(), private, "the authority's private key, which no broker or client needs"},
			{authorityFile, authority.CertificatePEM(), public, "trust store (PEM): the authority's certificate"},
		}, nil
	}
	certificate, certificateErr := os.ReadFile(certificatePath)
	key, keyErr := os.ReadFile(filepath.Join(folder, authorityKeyFile))
	if err := errors.Join(certificateErr, keyErr); err != nil {
		return nil, nil, fmt.Errorf("cannot sign as %s: %w. For a new authority, choose another --dir", certificatePath, err)
	}
	authority, err := certs.ParseAuthority(certificate, key)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot sign as %s: %w. For a new authority, choose another --dir", certificatePath, err)
	}
	return authority, nil, nil
}

func write(out io.Writer, folder string, files []file) error {
	width := 0
	for _, file := range files {
		path := filepath.Join(folder, file.name)
		if exists(path) {
			return fmt.Errorf("%s exists, so nothing was written. Remove it, or choose another name or --dir", path)
		}
		width = max(width, len([]rune(path)))
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, file := range files {
		path := filepath.Join(folder, file.name)
		if err := os.WriteFile(path, file.content, file.mode); err != nil {
			return err
		}
		fmt.Fprintf(out, "%-*s  %s\n", width, path, file.purpose)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
