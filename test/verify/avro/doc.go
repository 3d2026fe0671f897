// Package avro runs `binwire verify` on Avro records, with a real schema registry. Its tests need the tag peers.
package avro
