// Package ent is the generated client for the tables in ent/schema. Only the store imports it.
package ent

//go:generate go tool ent generate --feature sql/execquery,sql/upsert ./schema
