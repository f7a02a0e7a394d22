ALTER TABLE "collections" ADD COLUMN "managed_by" character varying NOT NULL DEFAULT '', ADD COLUMN "allow_executables" boolean NOT NULL DEFAULT false;
CREATE TABLE "checkpoints" ("id" character varying NOT NULL, "sources" text NOT NULL, PRIMARY KEY ("id"));
ALTER TABLE "proposals" ADD COLUMN "upstream_id" character varying NULL, ADD CONSTRAINT "proposals_contents_upstream_of" FOREIGN KEY ("upstream_id") REFERENCES "contents" ("id") ON DELETE SET NULL;
CREATE INDEX "proposal_upstream_id" ON "proposals" ("upstream_id");
