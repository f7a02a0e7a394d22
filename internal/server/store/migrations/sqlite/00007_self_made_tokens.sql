PRAGMA foreign_keys = off;
CREATE TABLE `new_tokens` (`id` text NOT NULL, `hash` text NOT NULL, `role` text NOT NULL, `created_at` datetime NOT NULL, `expires_at` datetime NULL, `revoked_at` datetime NULL, `read_only` bool NOT NULL DEFAULT (false), `only_collection` text NOT NULL DEFAULT (''), `sso` bool NOT NULL DEFAULT (false), `self_made` bool NOT NULL DEFAULT (false), `user_name` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `tokens_users_tokens` FOREIGN KEY (`user_name`) REFERENCES `users` (`id`) ON DELETE NO ACTION);
INSERT INTO `new_tokens` (`id`, `hash`, `role`, `created_at`, `expires_at`, `revoked_at`, `read_only`, `only_collection`, `sso`, `user_name`) SELECT `id`, `hash`, `role`, `created_at`, `expires_at`, `revoked_at`, `read_only`, `only_collection`, `sso`, `user_name` FROM `tokens`;
DROP TABLE `tokens`;
ALTER TABLE `new_tokens` RENAME TO `tokens`;
CREATE UNIQUE INDEX `tokens_hash_key` ON `tokens` (`hash`);
CREATE INDEX `token_user_name` ON `tokens` (`user_name`);
PRAGMA foreign_keys = on;
