ALTER TABLE "collections" ADD COLUMN "reviewed_at" datetime NULL;
ALTER TABLE "collections" ADD COLUMN "required" bool NOT NULL DEFAULT (false);
ALTER TABLE "skills" ADD COLUMN "named_at" datetime NULL;
CREATE TABLE "recalls" ("id" text NOT NULL, "digest" text NOT NULL, "name" text NOT NULL, "revisions" text NOT NULL, "reason" text NOT NULL, "actor" text NOT NULL, "at" datetime NOT NULL, "skill_id" text NOT NULL, PRIMARY KEY ("id"), CONSTRAINT "recalls_skills_recalls" FOREIGN KEY ("skill_id") REFERENCES "skills" ("id") ON DELETE NO ACTION);
CREATE INDEX "recall_skill_id" ON "recalls" ("skill_id");
CREATE INDEX "recall_digest" ON "recalls" ("digest");
