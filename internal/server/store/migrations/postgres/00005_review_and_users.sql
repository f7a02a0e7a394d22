CREATE TABLE "users" (
  "id" character varying NOT NULL,
  "disabled" boolean NOT NULL DEFAULT false,
  "issuer" character varying NULL,
  "subject" character varying NULL,
  PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "user_issuer_subject" ON "users" ("issuer", "subject");
INSERT INTO "users" ("id")
  SELECT "user_name" FROM "tokens"
  UNION SELECT "user_name" FROM "memberships"
  UNION SELECT "owner" FROM "skills" WHERE "owner" <> '';

ALTER TABLE "collections" ADD COLUMN "review" boolean NOT NULL DEFAULT false;
ALTER TABLE "revisions" ADD COLUMN "approver" character varying NOT NULL DEFAULT '';

CREATE TABLE "logins" (
  "id" character varying NOT NULL,
  "code" character varying NOT NULL,
  "address" character varying NOT NULL,
  "expires_at" timestamptz NOT NULL,
  "approved_with" character varying NOT NULL,
  PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "logins_code_key" ON "logins" ("code");

CREATE TABLE "webhooks" (
  "id" character varying NOT NULL,
  "url" character varying NOT NULL,
  "secret" character varying NOT NULL,
  "only_collection" character varying NOT NULL,
  "created_at" timestamptz NOT NULL,
  "position" bigint NOT NULL,
  "not_before" timestamptz NOT NULL,
  "failures" bigint NOT NULL,
  "last_error" character varying NOT NULL,
  PRIMARY KEY ("id")
);

CREATE TABLE "proposals" (
  "id" character varying NOT NULL,
  "collection_id" character varying NOT NULL,
  "kind" character varying NOT NULL,
  "subject" character varying NOT NULL,
  "name" character varying NOT NULL,
  "base" bigint NOT NULL,
  "details" text NOT NULL,
  "action" character varying NOT NULL,
  "batch" character varying NOT NULL,
  "author" character varying NOT NULL,
  "note" text NOT NULL,
  "state" character varying NOT NULL,
  "version" bigint NOT NULL,
  "decided_by" character varying NOT NULL,
  "bytes" bigint NOT NULL,
  "created_at" timestamptz NOT NULL,
  "updated_at" timestamptz NOT NULL,
  "content_id" character varying NULL,
  "skill_id" character varying NULL,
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

CREATE TABLE "comments" (
  "id" character varying NOT NULL,
  "author" character varying NOT NULL,
  "action" character varying NOT NULL,
  "text" text NOT NULL,
  "bytes" bigint NOT NULL,
  "created_at" timestamptz NOT NULL,
  "proposal_id" character varying NOT NULL,
  PRIMARY KEY ("id"),
  CONSTRAINT "comments_proposals_comments" FOREIGN KEY ("proposal_id") REFERENCES "proposals" ("id") ON DELETE NO ACTION
);
CREATE INDEX "comment_proposal_id" ON "comments" ("proposal_id");
CREATE INDEX "comment_author" ON "comments" ("author");

ALTER TABLE "memberships"
  ADD COLUMN "from_group" boolean NOT NULL DEFAULT false,
  ADD CONSTRAINT "memberships_users_memberships" FOREIGN KEY ("user_name") REFERENCES "users" ("id") ON DELETE NO ACTION;

CREATE TABLE "proposal_rule_texts" (
  "proposal_id" character varying NOT NULL,
  "rule_text_id" character varying NOT NULL,
  PRIMARY KEY ("proposal_id", "rule_text_id"),
  CONSTRAINT "proposal_rule_texts_proposal_id" FOREIGN KEY ("proposal_id") REFERENCES "proposals" ("id") ON DELETE CASCADE,
  CONSTRAINT "proposal_rule_texts_rule_text_id" FOREIGN KEY ("rule_text_id") REFERENCES "rule_texts" ("id") ON DELETE CASCADE
);

ALTER TABLE "tokens"
  ADD COLUMN "read_only" boolean NOT NULL DEFAULT false,
  ADD COLUMN "only_collection" character varying NOT NULL DEFAULT '',
  ADD COLUMN "sso" boolean NOT NULL DEFAULT false,
  ADD CONSTRAINT "tokens_users_tokens" FOREIGN KEY ("user_name") REFERENCES "users" ("id") ON DELETE NO ACTION;
CREATE INDEX "token_user_name" ON "tokens" ("user_name");
