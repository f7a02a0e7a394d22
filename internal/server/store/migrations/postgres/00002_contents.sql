-- Set the old tables aside. A server of the first schema looks for "changes" before anything else, so from here on it can write nothing.
-- The order is the one in which that server's reads take their locks.
ALTER TABLE changes RENAME TO old_changes;
ALTER TABLE skills RENAME TO old_skills;
DROP TABLE files;
ALTER TABLE revisions RENAME TO old_revisions;
DROP INDEX skill_owner_live_slug;
DROP INDEX skill_owner_live_token;
DROP INDEX revision_skill_id_number;
ALTER INDEX skills_pkey RENAME TO old_skills_pkey;
ALTER INDEX revisions_pkey RENAME TO old_revisions_pkey;

CREATE TABLE "change_log" ("id" bigint NOT NULL, "kind" character varying NOT NULL, "action" character varying NOT NULL, "key" character varying NOT NULL, "name" character varying NOT NULL, "owner" character varying NOT NULL, "actor" character varying NOT NULL, "at" timestamptz NOT NULL, "nonce" bigint NOT NULL, PRIMARY KEY ("id"));
CREATE TABLE "contents" ("id" character varying NOT NULL, "header" text NOT NULL, "body" text NOT NULL, PRIMARY KEY ("id"));
CREATE TABLE "symbols" ("id" character varying NOT NULL, "entity_schema_id" character varying NULL, "rule_id" character varying NULL, "tool_id" character varying NULL, PRIMARY KEY ("id"), CONSTRAINT "symbols_entity_schemas_known_as" FOREIGN KEY ("entity_schema_id") REFERENCES "entity_schemas" ("id") ON DELETE SET NULL, CONSTRAINT "symbols_rules_known_as" FOREIGN KEY ("rule_id") REFERENCES "rules" ("id") ON DELETE SET NULL, CONSTRAINT "symbols_tools_known_as" FOREIGN KEY ("tool_id") REFERENCES "tools" ("id") ON DELETE SET NULL);
CREATE UNIQUE INDEX "symbols_entity_schema_id_key" ON "symbols" ("entity_schema_id");
CREATE UNIQUE INDEX "symbols_rule_id_key" ON "symbols" ("rule_id");
CREATE UNIQUE INDEX "symbols_tool_id_key" ON "symbols" ("tool_id");
CREATE TABLE "content_references" ("id" character varying NOT NULL, "required" boolean NOT NULL, "content_id" character varying NOT NULL, "symbol_id" character varying NOT NULL, PRIMARY KEY ("id"), CONSTRAINT "content_references_contents_references" FOREIGN KEY ("content_id") REFERENCES "contents" ("id") ON DELETE NO ACTION, CONSTRAINT "content_references_symbols_references" FOREIGN KEY ("symbol_id") REFERENCES "symbols" ("id") ON DELETE NO ACTION);
CREATE INDEX "reference_content_id" ON "content_references" ("content_id");
CREATE INDEX "reference_symbol_id" ON "content_references" ("symbol_id");
CREATE TABLE "files" ("id" character varying NOT NULL, "path" character varying NOT NULL, "size" bigint NOT NULL, "executable" boolean NOT NULL, "blob_id" character varying NOT NULL, "content_id" character varying NOT NULL, PRIMARY KEY ("id"), CONSTRAINT "files_blobs_files" FOREIGN KEY ("blob_id") REFERENCES "blobs" ("id") ON DELETE NO ACTION, CONSTRAINT "files_contents_files" FOREIGN KEY ("content_id") REFERENCES "contents" ("id") ON DELETE NO ACTION);
CREATE INDEX "file_content_id" ON "files" ("content_id");
CREATE INDEX "file_blob_id" ON "files" ("blob_id");
CREATE TABLE "skills" ("id" character varying NOT NULL, "owner" character varying NOT NULL, "name" character varying NOT NULL, "live_slug" character varying NULL, "live_token" character varying NULL, "archived" boolean NOT NULL, "deleted" boolean NOT NULL, "seed" character varying NOT NULL, "imported_id" character varying NULL, "slug_id" character varying NOT NULL, PRIMARY KEY ("id"), CONSTRAINT "skills_contents_imported_by" FOREIGN KEY ("imported_id") REFERENCES "contents" ("id") ON DELETE SET NULL, CONSTRAINT "skills_symbols_skills" FOREIGN KEY ("slug_id") REFERENCES "symbols" ("id") ON DELETE NO ACTION);
CREATE UNIQUE INDEX "skill_owner_live_slug" ON "skills" ("owner", "live_slug");
CREATE UNIQUE INDEX "skill_owner_live_token" ON "skills" ("owner", "live_token");
CREATE INDEX "skill_slug_id_owner" ON "skills" ("slug_id", "owner");
CREATE INDEX "skill_imported_id" ON "skills" ("imported_id");
CREATE TABLE "revisions" ("id" character varying NOT NULL, "number" bigint NOT NULL, "action" character varying NOT NULL, "origin" character varying NOT NULL, "author" character varying NOT NULL, "created_at" timestamptz NOT NULL, "purged_by" character varying NULL, "content_id" character varying NULL, "skill_id" character varying NOT NULL, "head_of_id" character varying NULL, PRIMARY KEY ("id"), CONSTRAINT "revisions_contents_revisions" FOREIGN KEY ("content_id") REFERENCES "contents" ("id") ON DELETE SET NULL, CONSTRAINT "revisions_skills_revisions" FOREIGN KEY ("skill_id") REFERENCES "skills" ("id") ON DELETE NO ACTION, CONSTRAINT "revisions_skills_head" FOREIGN KEY ("head_of_id") REFERENCES "skills" ("id") ON DELETE SET NULL);
CREATE UNIQUE INDEX "revisions_head_of_id_key" ON "revisions" ("head_of_id");
CREATE UNIQUE INDEX "revision_skill_id_number" ON "revisions" ("skill_id", "number");
CREATE INDEX "revision_content_id" ON "revisions" ("content_id");
CREATE TABLE "rule_texts" ("id" character varying NOT NULL, "rule" character varying NOT NULL, "agent" text NOT NULL, "cli" text NOT NULL, PRIMARY KEY ("id"));
CREATE TABLE "revision_rule_texts" ("revision_id" character varying NOT NULL, "rule_text_id" character varying NOT NULL, PRIMARY KEY ("revision_id", "rule_text_id"), CONSTRAINT "revision_rule_texts_revision_id" FOREIGN KEY ("revision_id") REFERENCES "revisions" ("id") ON DELETE CASCADE, CONSTRAINT "revision_rule_texts_rule_text_id" FOREIGN KEY ("rule_text_id") REFERENCES "rule_texts" ("id") ON DELETE CASCADE);

INSERT INTO change_log (id, kind, action, key, name, owner, actor, at, nonce)
  SELECT id, kind, action, key, name, owner, actor, at, floor(random() * 9e18)::bigint FROM old_changes;
INSERT INTO symbols (id, tool_id) SELECT 'TOOL/' || name, id FROM tools;
INSERT INTO symbols (id, rule_id) SELECT 'RULE/' || id, id FROM rules;
INSERT INTO symbols (id, entity_schema_id) SELECT 'SCHEMA/' || id, id FROM entity_schemas;
INSERT INTO symbols (id) SELECT DISTINCT 'SKILL/' || slug FROM old_skills;
INSERT INTO skills (id, owner, name, slug_id, live_slug, live_token, archived, deleted, seed)
  SELECT id, owner, name, 'SKILL/' || slug, live_slug, live_token, archived, deleted, seed FROM old_skills;

-- Convert the rows.

ANALYZE revisions, skills;
UPDATE skills SET imported_id = (
  SELECT min(r.content_id) FROM revisions r JOIN old_skills o ON o.id = r.skill_id
  WHERE r.skill_id = skills.id AND substr(r.content_id, 1, 32) = o.imported
);
UPDATE revisions SET origin = 'BUILT_IN' WHERE head_of_id IS NULL AND origin = 'BUILT_IN_EDITED' AND EXISTS (
  SELECT 1 FROM revisions shipped
  WHERE shipped.skill_id = revisions.skill_id AND shipped.content_id = revisions.content_id AND shipped.action IN ('SEEDED', 'RESET')
);
-- A built-in that delivers an edited rule is edited.
UPDATE revisions SET origin = 'BUILT_IN_EDITED' WHERE origin = 'BUILT_IN' AND EXISTS (
  SELECT 1 FROM revision_rule_texts used JOIN rule_texts t ON t.id = used.rule_text_id
  WHERE used.revision_id = revisions.id AND NOT EXISTS (SELECT 1 FROM seeds WHERE seeds.id = 'RULE/' || t.rule AND seeds.fingerprint = t.id)
);
DROP TABLE old_revisions;
DROP TABLE old_skills;
DROP TABLE old_changes;
