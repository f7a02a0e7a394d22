CREATE TABLE "collections" (
  "id" text NOT NULL,
  "live_name" text NULL,
  "description" text NOT NULL,
  "visibility" text NOT NULL,
  PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "collections_live_name_key" ON "collections" ("live_name");

CREATE TABLE "memberships" (
  "id" text NOT NULL,
  "user_name" text NOT NULL,
  "maintainer" bool NOT NULL,
  "collection_id" text NOT NULL,
  PRIMARY KEY ("id"),
  CONSTRAINT "memberships_collections_memberships" FOREIGN KEY ("collection_id") REFERENCES "collections" ("id") ON DELETE NO ACTION
);
CREATE INDEX "membership_collection_id" ON "memberships" ("collection_id");

CREATE TABLE "sources" (
  "id" text NOT NULL,
  "url" text NOT NULL,
  "git_ref" text NOT NULL,
  "dir" text NOT NULL,
  "plugin" text NOT NULL,
  PRIMARY KEY ("id")
);

ALTER TABLE "change_log" ADD COLUMN "collection_id" text NOT NULL DEFAULT '';
ALTER TABLE "revisions" ADD COLUMN "source_commit" text NOT NULL DEFAULT '';
ALTER TABLE "skills" ADD COLUMN "source_path" text NOT NULL DEFAULT '';
ALTER TABLE "skills" ADD COLUMN "imported_into" text NOT NULL DEFAULT '';
ALTER TABLE "skills" ADD COLUMN "collection_id" text NULL CONSTRAINT "skills_collections_skills" REFERENCES "collections" ("id") ON DELETE SET NULL;
ALTER TABLE "skills" ADD COLUMN "source_id" text NULL CONSTRAINT "skills_sources_skills" REFERENCES "sources" ("id") ON DELETE SET NULL;
