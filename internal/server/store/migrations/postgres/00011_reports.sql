CREATE TABLE "reports" ("id" character varying NOT NULL, "revision" bigint NOT NULL, "text" text NOT NULL, "author" character varying NOT NULL, "created_at" timestamptz NOT NULL, "skill_id" character varying NOT NULL, PRIMARY KEY ("id"), CONSTRAINT "reports_skills_skill" FOREIGN KEY ("skill_id") REFERENCES "skills" ("id") ON DELETE NO ACTION);
CREATE INDEX "report_skill_id" ON "reports" ("skill_id");
CREATE INDEX "report_author_created_at" ON "reports" ("author", "created_at");
