CREATE TABLE "users" (
  "id" text NOT NULL,
  "disabled" bool NOT NULL DEFAULT (false),
  "issuer" text NULL,
  "subject" text NULL,
  PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "user_issuer_subject" ON "users" ("issuer", "subject");
INSERT INTO "users" ("id")
  SELECT "user_name" FROM "tokens"
  UNION SELECT "user_name" FROM "memberships"
  UNION SELECT "owner" FROM "skills" WHERE "owner" <> '';

ALTER TABLE "collections" ADD COLUMN "review" bool NOT NULL DEFAULT (false);
ALTER TABLE "revisions" ADD COLUMN "approver" text NOT NULL DEFAULT ('');

CREATE TABLE "new_tokens" (
  "id" text NOT NULL,
  "hash" text NOT NULL,
  "role" text NOT NULL,
  "created_at" datetime NOT NULL,
  "expires_at" datetime NULL,
  "revoked_at" datetime NULL,
  "read_only" bool NOT NULL DEFAULT (false),
  "only_collection" text NOT NULL DEFAULT (''),
  "sso" bool NOT NULL DEFAULT (false),
  "user_name" text NOT NULL,
  PRIMARY KEY ("id"),
  CONSTRAINT "tokens_users_tokens" FOREIGN KEY ("user_name") REFERENCES "users" ("id") ON DELETE NO ACTION
);
INSERT INTO "new_tokens" ("id", "hash", "role", "created_at", "expires_at", "revoked_at", "user_name")
  SELECT "id", "hash", "role", "created_at", "expires_at", "revoked_at", "user_name" FROM "tokens";
DROP TABLE "tokens";
ALTER TABLE "new_tokens" RENAME TO "tokens";
CREATE UNIQUE INDEX "tokens_hash_key" ON "tokens" ("hash");
CREATE INDEX "token_user_name" ON "tokens" ("user_name");

CREATE TABLE "new_memberships" (
  "id" text NOT NULL,
  "maintainer" bool NOT NULL,
  "from_group" bool NOT NULL DEFAULT (false),
  "collection_id" text NOT NULL,
  "user_name" text NOT NULL,
  PRIMARY KEY ("id"),
  CONSTRAINT "memberships_collections_memberships" FOREIGN KEY ("collection_id") REFERENCES "collections" ("id") ON DELETE NO ACTION,
  CONSTRAINT "memberships_users_memberships" FOREIGN KEY ("user_name") REFERENCES "users" ("id") ON DELETE NO ACTION
);
INSERT INTO "new_memberships" ("id", "maintainer", "collection_id", "user_name")
  SELECT "id", "maintainer", "collection_id", "user_name" FROM "memberships";
DROP TABLE "memberships";
ALTER TABLE "new_memberships" RENAME TO "memberships";
CREATE INDEX "membership_collection_id" ON "memberships" ("collection_id");

CREATE TABLE "comments" (
  "id" text NOT NULL,
  "author" text NOT NULL,
  "action" text NOT NULL,
  "text" text NOT NULL,
  "bytes" integer NOT NULL,
  "created_at" datetime NOT NULL,
  "proposal_id" text NOT NULL,
  PRIMARY KEY ("id"),
  CONSTRAINT "comments_proposals_comments" FOREIGN KEY ("proposal_id") REFERENCES "proposals" ("id") ON DELETE NO ACTION
);
CREATE INDEX "comment_proposal_id" ON "comments" ("proposal_id");
CREATE INDEX "comment_author" ON "comments" ("author");

CREATE TABLE "logins" (
  "id" text NOT NULL,
  "code" text NOT NULL,
  "address" text NOT NULL,
  "expires_at" datetime NOT NULL,
  "approved_with" text NOT NULL,
  PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "logins_code_key" ON "logins" ("code");

CREATE TABLE "proposals" (
  "id" text NOT NULL,
  "collection_id" text NOT NULL,
  "kind" text NOT NULL,
  "subject" text NOT NULL,
  "name" text NOT NULL,
  "base" integer NOT NULL,
  "details" text NOT NULL,
  "action" text NOT NULL,
  "batch" text NOT NULL,
  "author" text NOT NULL,
  "note" text NOT NULL,
  "state" text NOT NULL,
  "version" integer NOT NULL,
  "decided_by" text NOT NULL,
  "bytes" integer NOT NULL,
  "created_at" datetime NOT NULL,
  "updated_at" datetime NOT NULL,
  "content_id" text NULL,
  "skill_id" text NULL,
  PRIMARY KEY ("id"),
  CONSTRAINT "proposals_contents_proposals" FOREIGN KEY ("content_id") REFERENCES "contents" ("id") ON DELETE SET NULL,
  CONSTRAINT "proposals_skills_proposals" FOREIGN KEY ("skill_id") REFERENCES "skills" ("id") ON DELETE SET NULL
);
CREATE INDEX "proposal_subject" ON "proposals" ("subject");
CREATE INDEX "proposal_skill_id" ON "proposals" ("skill_id");
CREATE INDEX "proposal_content_id" ON "proposals" ("content_id");
CREATE INDEX "proposal_batch" ON "proposals" ("batch");
CREATE INDEX "proposal_author" ON "proposals" ("author");
CREATE INDEX "proposal_state_collection_id" ON "proposals" ("state", "collection_id");

CREATE TABLE "webhooks" (
  "id" text NOT NULL,
  "url" text NOT NULL,
  "secret" text NOT NULL,
  "only_collection" text NOT NULL,
  "created_at" datetime NOT NULL,
  "position" integer NOT NULL,
  "not_before" datetime NOT NULL,
  "failures" integer NOT NULL,
  "last_error" text NOT NULL,
  PRIMARY KEY ("id")
);

CREATE TABLE "proposal_rule_texts" (
  "proposal_id" text NOT NULL,
  "rule_text_id" text NOT NULL,
  PRIMARY KEY ("proposal_id", "rule_text_id"),
  CONSTRAINT "proposal_rule_texts_proposal_id" FOREIGN KEY ("proposal_id") REFERENCES "proposals" ("id") ON DELETE CASCADE,
  CONSTRAINT "proposal_rule_texts_rule_text_id" FOREIGN KEY ("rule_text_id") REFERENCES "rule_texts" ("id") ON DELETE CASCADE
);
