// Package certs reads the stores in which Java programs keep certificates and keys, and checks a server's certificate as
// they do. A store's format is told from its content, as Java itself tells PKCS12 from JKS.
//
// Nothing is cached: a [Store] is read anew each time that it is asked, and any goroutine may ask.
package certs

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// maxFileSize is far above a store of every public authority.
const maxFileSize = 16 << 20

var (
	jksMagic   = []byte{0xfe, 0xed, 0xfe, 0xed}
	jceksMagic = []byte{0xce, 0xce, 0xce, 0xce}

	errStorePassword = errors.New("its password is wrong or missing, or the file is damaged")
	errKeyPassword   = errors.New("the password of its private key is wrong or missing")
	// errNoStore does not say which it is, since a connector's config can name any path.
	errNoStore = fmt.Errorf("there is no such file that the worker may read, or it is not a PEM, PKCS12 or JKS file of up to %d MiB", maxFileSize>>20)
)

// Store is a trust store or a key store.
type Store struct {
	File string
	// Text is PEM that was given in place of a file. It wins over File.
	Text     string
	Password string
}

// IsSet reports whether there is a store.
func (s Store) IsSet() bool { return s.File != "" || s.Text != "" }

// contents is what a store holds.
type contents struct {
	certificates []*x509.Certificate
	key          crypto.PrivateKey
}

// Roots returns the certificates of a trust store.
func (s Store) Roots() (*x509.CertPool, error) {
	found, err := s.open(false, "")
	if err == nil && len(found.certificates) == 0 {
		err = errors.New("it holds no certificate")
	}
	if err != nil {
		return nil, s.failure("trust store", err)
	}
	roots := x509.NewCertPool()
	for _, certificate := range found.certificates {
		roots.AddCert(certificate)
	}
	return roots, nil
}

// Identity returns the private key of a key store, with its chain. An empty keyPassword stands for the store's.
func (s Store) Identity(keyPassword string) (tls.Certificate, error) {
	if keyPassword == "" {
		keyPassword = s.Password
	}
	found, err := s.open(true, keyPassword)
	if err != nil {
		return tls.Certificate{}, s.failure("key store", err)
	}
	identity, err := found.identity()
	if err != nil {
		return tls.Certificate{}, s.failure("key store", err)
	}
	return identity, nil
}

func (s Store) failure(kind string, cause error) error {
	if s.Text != "" {
		return fmt.Errorf("cannot use the %s that is given as PEM text: %w", kind, cause)
	}
	return fmt.Errorf("cannot use the %s %s: %w", kind, s.File, cause)
}

func (s Store) open(withKey bool, keyPassword string) (contents, error) {
	if s.Text != "" {
		return readPEM([]byte(s.Text), withKey, keyPassword)
	}
	data, err := ReadFile(s.File)
	switch {
	case err != nil, len(data) == 0:
		return contents{}, errNoStore
	case bytes.HasPrefix(data, jksMagic):
		return readJKS(data, s.Password, withKey, keyPassword)
	case bytes.HasPrefix(data, jceksMagic):
		return contents{}, errors.New("it is a JCEKS file; convert it with keytool -importkeystore -deststoretype PKCS12")
	case pemBlock.Match(data):
		return readPEM(data, withKey, keyPassword)
	}
	if certificates, err := x509.ParseCertificates(data); err == nil {
		return contents{certificates: certificates}, nil
	}
	return readPKCS12(data, s.Password, withKey)
}

// ReadFile reads a file of credentials. It refuses a pipe or a device, which might never end.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxFileSize>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// Some of the kernel's files state a size of 0, and have no end.
	return io.ReadAll(io.LimitReader(file, info.Size()))
}

// identity puts the key's certificate first and each issuer after it, since a store may hold others, in any order.
func (c contents) identity() (tls.Certificate, error) {
	signer, ok := c.key.(crypto.Signer)
	if !ok {
		return tls.Certificate{}, errors.New("it holds no RSA, EC or Ed25519 private key")
	}
	rest := slices.Clone(c.certificates)
	next := slices.IndexFunc(rest, func(certificate *x509.Certificate) bool {
		public, ok := certificate.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
		return ok && public.Equal(signer.Public())
	})
	if next < 0 {
		return tls.Certificate{}, errors.New("it holds no certificate for its private key")
	}
	identity := tls.Certificate{PrivateKey: c.key, Leaf: rest[next]}
	for next >= 0 {
		last := rest[next]
		identity.Certificate = append(identity.Certificate, last.Raw)
		rest = slices.DeleteFunc(rest, last.Equal)
		next = slices.IndexFunc(rest, func(issuer *x509.Certificate) bool { return bytes.Equal(issuer.RawSubject, last.RawIssuer) })
	}
	return identity, nil
}

func (c *contents) addCertificate(der []byte) error {
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return fmt.Errorf("one of its certificates cannot be read: %w", err)
	}
	c.certificates = append(c.certificates, certificate)
	return nil
}
