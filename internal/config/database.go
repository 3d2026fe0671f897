package config

import (
	"math"
	"time"
)

// Database says how to reach MySQL.
type Database struct {
	Host           string
	Port           int
	User, Password string
	ServerID       uint32
	SSLMode        SSLMode
	ConnectTimeout time.Duration
}

// SSLMode is database.ssl.mode.
type SSLMode string

// The SSL modes.
const (
	SSLPreferred SSLMode = "preferred"
	SSLDisabled  SSLMode = "disabled"
)

var databaseRows = table[connectorDraft]{
	require("database.hostname", "MySQL's host name or address", into(func(c *connectorDraft) *string { return &c.Database.Host }, hostName)),
	honour("database.port", "3306", "MySQL's port",
		into(func(c *connectorDraft) *int { return &c.Database.Port }, between(1, math.MaxUint16))),
	require("database.user", "the MySQL account", text(func(c *connectorDraft) *string { return &c.Database.User })),
	honour("database.password", "", "its password, taken with any space around it", parser[connectorDraft]{
		set: func(c *connectorDraft, value string) error {
			c.Database.Password = value
			return nil
		},
	}),
	require("database.server.id", "a replica id that no other server or connector uses",
		into(func(c *connectorDraft) *uint32 { return &c.Database.ServerID }, between[uint32](1, math.MaxUint32))),
	honour("database.ssl.mode", "preferred", "whether TLS is used when the server offers it; its certificate is not checked",
		choice(func(c *connectorDraft) *SSLMode { return &c.Database.SSLMode }, SSLPreferred, SSLDisabled).
			later("use preferred, which encrypts if the server can, or disabled", "required", "verify_ca", "verify_identity")),
	honour("connect.timeout.ms", "30000", "the limit on connecting to MySQL",
		into(func(c *connectorDraft) *time.Duration { return &c.Database.ConnectTimeout }, milliseconds(1))),
}
