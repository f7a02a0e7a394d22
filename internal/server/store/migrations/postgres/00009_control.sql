ALTER TABLE "collections" ADD COLUMN "reviewed_at" timestamptz NULL, ADD COLUMN "required" boolean NOT NULL DEFAULT false;
ALTER TABLE "skills" ADD COLUMN "named_at" timestamptz NULL;
CREATE TABLE "recalls" ("id" character varying NOT NULL, "digest" character varying NOT NULL, "name" character varying NOT NULL, "revisions" text NOT NULL, "reason" text NOT NULL, "actor" character varying NOT NULL, "at" timestamptz NOT NULL, "skill_id" character varying NOT NULL, PRIMARY KEY ("id"), CONSTRAINT "recalls_skills_recalls" FOREIGN KEY ("skill_id") REFERENCES "skills" ("id") ON DELETE NO ACTION);
CREATE INDEX "recall_skill_id" ON "recalls" ("skill_id");
CREATE INDEX "recall_digest" ON "recalls" ("digest");
