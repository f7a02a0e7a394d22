CREATE TABLE "collections" (
  "id" character varying NOT NULL,
  "live_name" character varying NULL,
  "description" character varying NOT NULL,
  "visibility" character varying NOT NULL,
  PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "collections_live_name_key" ON "collections" ("live_name");

CREATE TABLE "memberships" (
  "id" character varying NOT NULL,
  "user_name" character varying NOT NULL,
  "maintainer" boolean NOT NULL,
  "collection_id" character varying NOT NULL,
  PRIMARY KEY ("id"),
  CONSTRAINT "memberships_collections_memberships" FOREIGN KEY ("collection_id") REFERENCES "collections" ("id") ON DELETE NO ACTION
);
CREATE INDEX "membership_collection_id" ON "memberships" ("collection_id");

CREATE TABLE "sources" (
  "id" character varying NOT NULL,
  "url" character varying NOT NULL,
  "git_ref" character varying NOT NULL,
  "dir" character varying NOT NULL,
  "plugin" character varying NOT NULL,
  PRIMARY KEY ("id")
);

ALTER TABLE "change_log" ADD COLUMN "collection_id" character varying NOT NULL DEFAULT '';
ALTER TABLE "revisions" ADD COLUMN "source_commit" character varying NOT NULL DEFAULT '';
ALTER TABLE "skills" ADD COLUMN "source_path" character varying NOT NULL DEFAULT '';
ALTER TABLE "skills" ADD COLUMN "imported_into" character varying NOT NULL DEFAULT '';
ALTER TABLE "skills" ADD COLUMN "collection_id" character varying NULL CONSTRAINT "skills_collections_skills" REFERENCES "collections" ("id") ON DELETE SET NULL;
ALTER TABLE "skills" ADD COLUMN "source_id" character varying NULL CONSTRAINT "skills_sources_skills" REFERENCES "sources" ("id") ON DELETE SET NULL;
