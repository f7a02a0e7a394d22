CREATE TABLE `reports` (`id` text NOT NULL, `revision` integer NOT NULL, `text` text NOT NULL, `author` text NOT NULL, `created_at` datetime NOT NULL, `skill_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `reports_skills_skill` FOREIGN KEY (`skill_id`) REFERENCES `skills` (`id`) ON DELETE NO ACTION);
CREATE INDEX `report_skill_id` ON `reports` (`skill_id`);
CREATE INDEX `report_author_created_at` ON `reports` (`author`, `created_at`);
