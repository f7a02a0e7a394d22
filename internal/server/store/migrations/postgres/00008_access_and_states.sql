DROP INDEX "proposal_author";
DROP INDEX "proposal_subject";
CREATE INDEX "proposal_subject_state_collection_id_author" ON "proposals" ("subject", "state", "collection_id", "author");
CREATE INDEX "proposal_author_bytes" ON "proposals" ("author", "bytes");
ALTER TABLE "tokens" ADD COLUMN "label" character varying NOT NULL DEFAULT '', ADD COLUMN "created_by" character varying NOT NULL DEFAULT '', ADD COLUMN "parent_id" character varying NOT NULL DEFAULT '', ADD COLUMN "last_used_at" timestamptz NULL;
ALTER TABLE "users" ADD COLUMN "fixed_role" character varying NOT NULL DEFAULT '';
ALTER TABLE "webhooks" ADD COLUMN "created_by" character varying NOT NULL DEFAULT '', ADD COLUMN "stopped" boolean NOT NULL DEFAULT false;
CREATE TABLE "project_scopes" ("id" character varying NOT NULL, "project" character varying NOT NULL, "collections" text NOT NULL, "day" bigint NOT NULL, PRIMARY KEY ("id"));

-- The change log knows who made each token and webhook.
UPDATE "tokens" SET "created_by" = c."actor" FROM "change_log" c
  WHERE c."kind" = 'TOKEN' AND c."action" = 'CREATED' AND c."key" = "tokens"."id";
UPDATE "webhooks" SET "created_by" = c."actor" FROM "change_log" c
  WHERE c."kind" = 'WEBHOOK' AND c."action" = 'CREATED' AND c."key" = "webhooks"."id";
UPDATE "webhooks" SET "stopped" = true, "last_error" = "created_by" || ' was disabled'
  WHERE "created_by" IN (SELECT "id" FROM "users" WHERE "disabled");

ALTER TABLE "skills" ADD COLUMN "state" character varying NOT NULL DEFAULT '';
UPDATE "skills" SET "state" = 'ARCHIVED' WHERE "archived";
UPDATE "skills" SET "state" = 'PRUNED'
  WHERE "archived" AND "id" IN (SELECT "head_of_id" FROM "revisions" WHERE "action" = 'PRUNED');
UPDATE "skills" SET "state" = 'DELETED' WHERE "deleted";
ALTER TABLE "skills" DROP COLUMN "archived";
ALTER TABLE "skills" DROP COLUMN "deleted";
