# Operations that destroy data. Comments and the down half of a migration do not count.
pack: risk-migrations
version: 1
rules:
  - &term
    id: migration.danger-term.sql.drop-table
    event: check
    category: database
    level: high
    why: Data that a migration destroys is gone for good, and code that is still running may need the old schema.
    fix: Confirm that no code and nobody needs it, back it up, and deploy the code first.
    title: Table dropped
    match: {in: [migration, sql], keywords: drop, lines: 8, added: '(?i)\bdrop\s+table\b(\s+if\s+exists)?\s*[\w."`]*'}
    examples:
      path: db/1.sql
      match: ['DROP TABLE users;', "drop /* old */\n  Table users;", 'DO $$ BEGIN EXECUTE ''DROP TABLE a''; END $$;']
      pass: ['-- DROP TABLE users', 'INSERT INTO log VALUES (''drop table a'');', "-- +goose Down\nDROP TABLE a;"]
  - <<: *term
    id: migration.danger-term.sql.drop-column
    title: Column dropped
    match: {in: [migration, sql], keywords: drop, lines: 8, added: '(?i)\bdrop\s+column\b(\s+if\s+exists)?\s*[\w."`]*'}
    examples: {path: db/1.sql, match: ["ALTER TABLE a\n  DROP COLUMN b;"], pass: ['ALTER TABLE a ADD drop_column int;']}
  - <<: *term
    id: migration.danger-term.sql.drop-database
    title: Database or schema dropped
    match: {in: [migration, sql], keywords: drop, lines: 3, added: '(?i)\bdrop\s+(database|schema|keyspace)\b'}
    examples: {path: db/1.sql, match: ['DROP SCHEMA app;'], pass: ['CREATE DATABASE app;']}
  - <<: *term
    id: migration.danger-term.sql.drop-index
    level: medium
    title: Index dropped
    match: {in: migration, keywords: drop, lines: 3, added: '(?i)\bdrop\s+index\b'}
    examples: {path: db/1.sql, match: ['DROP INDEX a;'], pass: ['CREATE INDEX a ON b (c);']}
  - <<: *term
    id: migration.danger-term.sql.drop-constraint
    title: Constraint dropped
    match: {in: migration, keywords: drop, lines: 3, added: '(?i)\bdrop\s+(constraint|(foreign|primary)\s+key)\b'}
    examples: {path: db/1.sql, match: ['ALTER TABLE a DROP CONSTRAINT b;'], pass: ['ALTER TABLE a ADD CONSTRAINT b UNIQUE (c);']}
  - <<: *term
    id: migration.danger-term.sql.truncate
    title: Table emptied
    match:
      in: [migration, sql]
      keywords: truncate
      lines: 3
      added: '(?i)(?:^|[^.\w])truncate\s+(table\s+)?[\w"`\[][\w."]*'
      unless: '(?i)truncate\s+(on|or)\b'
    examples: {path: db/1.sql, match: ['truncate orders;'], pass: ['SELECT TRUNCATE(price, 2);', 'GRANT TRUNCATE ON a TO b;']}
  - <<: *term
    id: migration.danger-term.sql.delete-from
    title: Rows deleted
    match: {in: migration, keywords: delete, lines: 3, added: '(?i)\bdelete\s+from\s+[\w"`\[][\w."]*'}
    examples: {path: db/1.sql, match: ['DELETE FROM users WHERE old;'], pass: ['b int REFERENCES a ON DELETE CASCADE']}
  - <<: *term
    id: migration.danger-term.sql.delete-all
    title: All rows deleted
    match: {in: sql, keywords: delete, lines: 3, added: '(?i)\bdelete\s+from\s+[\w."`\[\]]+\s*;'}
    examples: {path: db/queries.sql, match: ['DELETE FROM users;'], pass: ["DELETE FROM users\nWHERE id = $1;"]}
  - <<: *term
    id: migration.danger-term.sql.rename-table
    title: Table renamed
    match: {in: migration, keywords: rename, lines: 3, added: '(?i)\brename\s+table\b|\bsp_rename\b|\balter\s+table\s+(if\s+exists\s+)?\S+\s+rename\s+to\b'}
    examples: {path: db/1.sql, match: ['ALTER TABLE a RENAME TO b;'], pass: ['ALTER INDEX a RENAME TO b;']}
  - <<: *term
    id: migration.danger-term.sql.rename-column
    title: Column renamed
    match: {in: migration, keywords: rename, lines: 3, added: '(?i)\brename\s+(column\b|\S+\s+to\s)', unless: '(?i)rename\s+table'}
    examples: {path: db/1.sql, match: ['ALTER TABLE a RENAME COLUMN b TO c;'], pass: ['ALTER TABLE a RENAME TO b;']}
  - <<: *term
    id: migration.danger-term.sql.drop-object
    level: medium
    title: View, type or sequence dropped
    match: {in: migration, keywords: drop, lines: 3, added: '(?i)\bdrop\s+((materialized\s+)?view|type|sequence|extension|owned\s+by)\s'}
    examples: {path: db/1.sql, match: ['DROP VIEW a;'], pass: ['CREATE VIEW a AS SELECT 1;']}
  - <<: *term
    id: migration.danger-term.sql.change-type
    level: medium
    title: Column type changed
    match: {in: migration, keywords: [alter, modify], lines: 3, added: '(?i)\balter\s+column\s+\S+\s+(set\s+data\s+)?type\b|\balter\s+table\s+\S+\s+modify\s'}
    examples: {path: db/1.sql, match: ['ALTER TABLE a ALTER COLUMN b TYPE int;'], pass: ['ALTER TABLE a ALTER COLUMN type SET NOT NULL;']}
  - <<: *term
    id: migration.danger-term.sql.update-all
    level: medium
    title: All rows overwritten
    match: {in: migration, keywords: update, lines: 5, added: '(?i)\bupdate\s+\S+\s+set\s[^;]*;', unless: '(?i)\bwhere\b'}
    examples: {path: db/1.sql, match: ['UPDATE a SET b = NULL;'], pass: ['UPDATE a SET b = 1 WHERE b IS NULL;']}
  - <<: *term
    id: migration.danger-term.sql.cascade
    title: Drop cascades to other objects
    match: {in: migration, keywords: cascade, lines: 3, added: '(?i)\b(drop|truncate)\s+[\w\s."`,]*\bcascade\b'}
    examples: {path: db/1.sql, match: ['DROP TYPE mood CASCADE;'], pass: ['b int REFERENCES a ON DELETE CASCADE']}
  - <<: *term
    id: migration.danger-term.sql.alter-table-drop
    title: Part of a table dropped
    match:
      in: [migration, sql]
      keywords: drop
      lines: 3
      added: '(?i)\balter\s+table\s+(if\s+exists\s+)?(only\s+)?\S+\s+([^;]*?,\s*)?drop\s+[\w"`]+'
    examples: {path: db/1.sql, match: ['ALTER TABLE a DROP b;'], pass: ['ALTER TABLE a ALTER b DROP NOT NULL;']}

  - <<: *term
    id: migration.danger-term.laravel.drop-table
    title: Table dropped
    match: {in: migration, path: '*.php', keywords: drop, added: '(?i)(::|->)\s*drop(IfExists|AllTables)?\s*\('}
    examples: {path: migrations/1.php, match: ['Schema::dropIfExists(''a'');'], pass: ["function down()\n{\n  Schema::drop('a');\n}"]}
  - <<: *term
    id: migration.danger-term.laravel.drop-column
    title: Column dropped
    match:
      in: migration
      path: '*.php'
      keywords: drop
      added: '(?i)(::|->)\s*drop(Columns?|Timestamps|SoftDeletes|Morphs|ConstrainedForeignId)\s*\('
    examples: {path: migrations/1.php, match: ['$t->dropColumn(''a'');'], pass: ['// $t->dropColumn(''a'');']}
  - <<: *term
    id: migration.danger-term.laravel.drop-foreign
    title: Foreign key dropped
    match: {in: migration, path: '*.php', keywords: dropforeign, added: '(?i)->\s*dropForeign\w*'}
    examples: {path: migrations/1.php, match: ['$t->dropForeign(''a'');'], pass: ['$t->foreign(''a'');']}
  - <<: *term
    id: migration.danger-term.laravel.rename
    title: Table or column renamed
    match: {in: migration, path: '*.php', keywords: rename, added: '(?i)Schema::rename\s*\(|->\s*renameColumn\s*\('}
    examples: {path: migrations/1.php, match: ['$t->renameColumn($a, $b);'], pass: ['rename($a, $b);']}
  - <<: *term
    id: migration.danger-term.laravel.truncate
    title: Table emptied
    match: {in: migration, path: '*.php', keywords: truncate, added: '(?i)(::|->)\s*truncate\s*\('}
    examples: {path: migrations/1.php, match: ['DB::table(''a'')->truncate();'], pass: ['$truncated = 1;']}
  - <<: *term
    id: migration.danger-term.laravel.unsigned-change
    title: Column made unsigned
    match: {in: migration, path: '*.php', keywords: change, lines: 3, added: '(?i)unsigned[^;]*->\s*change\s*\('}
    examples: {path: migrations/1.php, match: ["$t->integer('a')\n  ->unsigned()->change();"], pass: ['$t->unsignedInteger(''a'');']}
  - <<: *term
    id: migration.danger-term.laravel.migrate-fresh
    title: Database rebuilt
    match: {in: migration, path: '*.php', keywords: 'migrate:', added: 'migrate:(fresh|refresh)'}
    examples: {path: migrations/1.php, match: ['Artisan::call(''migrate:fresh'');'], pass: ['Artisan::call(''migrate:status'');']}
  - <<: *term
    id: migration.danger-term.laravel.db-reset
    title: Database reset
    match: {in: migration, path: '*.php', keywords: ':reset', added: '(db|migrate):reset'}
    examples: {path: migrations/1.php, match: ['Artisan::call(''migrate:reset'');'], pass: ['Artisan::call(''auth:reset'');']}
  - <<: *term
    id: migration.danger-term.laravel.db-drop
    title: Database wiped
    match: {in: migration, path: '*.php', keywords: 'db:', added: 'db:(drop|wipe)'}
    examples: {path: migrations/1.php, match: ['Artisan::call(''db:wipe'');'], pass: ['Artisan::call(''db:seed'');']}

  - <<: *term
    id: migration.danger-term.rails.drop-table
    title: Table dropped
    match: {in: migration, path: '*.rb', keywords: drop_, added: '\bdrop_(join_)?table\b'}
    examples: {path: db/migrate/1.rb, match: ['drop_table :a'], pass: ["def down\n  drop_table :a\nend"]}
  - <<: *term
    id: migration.danger-term.rails.remove-column
    title: Column dropped
    match: {in: migration, path: '*.rb', keywords: remove, added: '\bremove_(columns?|timestamps)\b|\bt\.remove\b'}
    examples: {path: db/migrate/1.rb, match: ['remove_column :a, :b', 't.remove :b'], pass: ['dir.down { remove_column :a, :b }']}
  - <<: *term
    id: migration.danger-term.rails.remove-index
    level: medium
    title: Index dropped
    match: {in: migration, path: '*.rb', keywords: remove_, added: '\bremove_index\b'}
    examples: {path: db/migrate/1.rb, match: ['remove_index :a, :b'], pass: ['add_index :a, :b']}
  - <<: *term
    id: migration.danger-term.rails.remove-foreign-key
    title: Foreign key dropped
    match: {in: migration, path: '*.rb', keywords: remove_, added: '\bremove_foreign_key\b'}
    examples: {path: db/migrate/1.rb, match: ['remove_foreign_key :a, :b'], pass: ['add_foreign_key :a, :b']}
  - <<: *term
    id: migration.danger-term.rails.remove-reference
    title: Reference dropped
    match: {in: migration, path: '*.rb', keywords: remove_, added: '\bremove_(references?|belongs_to)\b'}
    examples: {path: db/migrate/1.rb, match: ['remove_reference :a, :b'], pass: ['add_reference :a, :b']}
  - <<: *term
    id: migration.danger-term.rails.rename-table
    title: Table renamed
    match: {in: migration, path: '*.rb', keywords: rename_, added: '\brename_table\b'}
    examples: {path: db/migrate/1.rb, match: ['rename_table :a, :b'], pass: ['rename_index :a, :b, :c']}
  - <<: *term
    id: migration.danger-term.rails.rename-column
    title: Column renamed
    match: {in: migration, path: '*.rb', keywords: rename, added: '\brename_column\b|\bt\.rename\b'}
    examples: {path: db/migrate/1.rb, match: ['rename_column :a, :b, :c'], pass: ['# rename_column :a, :b, :c']}
  - <<: *term
    id: migration.danger-term.rails.change-column
    title: Column type changed
    match: {in: migration, path: '*.rb', keywords: change_, added: '\bchange_column\b'}
    examples: {path: db/migrate/1.rb, match: ['change_column :a, :b, :text'], pass: ['change_column_default :a, :b, 0']}
  - <<: *term
    id: migration.danger-term.rails.change-table
    level: medium
    title: Table altered
    match: {in: migration, path: '*.rb', keywords: change_, added: '\bchange_table\b'}
    examples: {path: db/migrate/1.rb, match: ['change_table :a do |t|'], pass: ['def change']}
  - <<: *term
    id: migration.danger-term.rails.execute-drop
    title: Raw SQL drops an object
    match: {in: migration, path: '*.rb', keywords: drop, lines: 2, added: '(?i)\bexecute[\s(]*(["'']|<<\S+)\s*drop\b'}
    examples: {path: db/migrate/1.rb, match: ["execute <<~SQL\n  DROP TRIGGER a"], pass: ['execute "CREATE VIEW drops"']}

  - <<: *term
    id: migration.danger-term.django.delete-model
    title: Table dropped
    match: {in: migration, path: '*.py', keywords: deletemodel, added: '\bDeleteModel\s*\('}
    examples: {path: migrations/1.py, match: ['migrations.DeleteModel('], pass: ['# migrations.DeleteModel(']}
  - <<: *term
    id: migration.danger-term.django.remove-field
    title: Column dropped
    match: {in: migration, path: '*.py', keywords: removefield, added: '\bRemoveField\s*\('}
    examples: {path: migrations/1.py, match: ['migrations.RemoveField('], pass: ['# migrations.RemoveField(']}
  - <<: *term
    id: migration.danger-term.django.alter-field
    title: Column changed
    match: {in: migration, path: '*.py', keywords: alterfield, added: '\bAlterField\s*\('}
    examples: {path: migrations/1.py, match: ['migrations.AlterField('], pass: ['# migrations.AlterField(']}
  - <<: *term
    id: migration.danger-term.django.rename-field
    title: Column renamed
    match: {in: migration, path: '*.py', keywords: renamefield, added: '\bRenameField\s*\('}
    examples: {path: migrations/1.py, match: ['migrations.RenameField('], pass: ['# migrations.RenameField(']}
  - <<: *term
    id: migration.danger-term.django.rename-model
    title: Table renamed
    match: {in: migration, path: '*.py', keywords: renamemodel, added: '\bRenameModel\s*\('}
    examples: {path: migrations/1.py, match: ['migrations.RenameModel('], pass: ['# migrations.RenameModel(']}
  - <<: *term
    id: migration.danger-term.django.runsql-drop
    title: Raw SQL drops an object
    match: {in: migration, path: '*.py', keywords: drop, lines: 2, added: '(?i)\bRunSQL\(\s*(sql\s*=\s*)?[\[rf"''\s]+drop\b'}
    examples: {path: migrations/1.py, match: ["RunSQL(\n  \"DROP TRIGGER a\")"], pass: ['RunSQL("CREATE VIEW a", reverse_sql="DROP VIEW a")']}

  - <<: *term
    id: migration.danger-term.alembic.drop-table
    title: Table dropped
    match: {in: migration, path: '*.py', keywords: drop_, added: '\.drop_table\s*\('}
    examples: {path: alembic/versions/1.py, match: ['op.drop_table(''a'')'], pass: ["def downgrade() -> None:\n    op.drop_table('a')"]}
  - <<: *term
    id: migration.danger-term.alembic.drop-column
    title: Column dropped
    match: {in: migration, path: '*.py', keywords: drop_, added: '\.drop_column\s*\('}
    examples: {path: alembic/versions/1.py, match: ['batch.drop_column(''a'')'], pass: ['''''''Uses op.drop_column().''''''']}
  - <<: *term
    id: migration.danger-term.alembic.drop-constraint
    title: Index or constraint dropped
    match: {in: migration, path: '*.py', keywords: drop_, added: '\.drop_(index|constraint)\s*\('}
    examples: {path: alembic/versions/1.py, match: ['op.drop_index(''a'')'], pass: ['op.create_index(''a'')']}
  - <<: *term
    id: migration.danger-term.alembic.change-type
    level: medium
    title: Column type changed
    match: {in: migration, path: '*.py', keywords: type_, lines: 5, added: '\.alter_column\(([^()]|\([^()]*\))*?\btype_\s*=\s*[a-zA-Z]\w*\.'}
    examples: {path: alembic/versions/1.py, match: ['op.alter_column(a, b, type_=sa.Text())'], pass: ['op.alter_column(a, b, existing_type=sa.Text())']}
  - <<: *term
    id: migration.danger-term.alembic.rename
    title: Table or column renamed
    match: {in: migration, path: '*.py', keywords: [rename_table, new_column_name], added: '\.rename_table\s*\(|\bnew_column_name\s*='}
    examples: {path: alembic/versions/1.py, match: ['op.rename_table(''a'', ''b'')'], pass: ['op.alter_column(''a'', ''b'', nullable=True)']}

  - <<: *term
    id: migration.danger-term.sequelize.drop-table
    title: Table dropped
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: drop, added: '\b\w+\.drop(Table|AllTables)\s*\(', unless: 'schema\.'}
    examples: {path: migrations/1.js, match: ['queryInterface.dropTable(''a'')'], pass: ['down: (q) => q.dropTable(''a''),']}
  - <<: *term
    id: migration.danger-term.sequelize.remove-column
    title: Column dropped
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: column, added: '\.removeColumn\s*\(|\bqueryRunner\.dropColumns?\s*\('}
    examples: {path: migrations/1.js, match: ['q.removeColumn(''a'', ''b'')'], pass: ['q.addColumn(''a'', ''b'')']}
  - <<: *term
    id: migration.danger-term.sequelize.remove-foreign-key
    title: Constraint dropped
    match:
      in: migration
      path: '*.{js,ts,cjs,mjs}'
      keywords: [remove, dropforeignkey]
      added: '\.(remove(Constraint|ForeignKey)|dropForeignKeys?)\s*\('
    examples: {path: migrations/1.js, match: ['q.removeConstraint(''a'', ''b'')'], pass: ['q.addConstraint(''a'', ''b'')']}
  - <<: *term
    id: migration.danger-term.sequelize.remove-index
    level: medium
    title: Index dropped
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: removeindex, added: '\.removeIndex\s*\('}
    examples: {path: migrations/1.js, match: ['q.removeIndex(''a'', ''b'')'], pass: ['q.addIndex(''a'', ''b'')']}
  - <<: *term
    id: migration.danger-term.sequelize.rename-column
    title: Column renamed
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: renamecolumn, added: '\.renameColumn\s*\(', unless: '\b(t|table)\.'}
    examples: {path: migrations/1.js, match: ['q.renameColumn(''a'', ''b'', ''c'')'], pass: ['t.renameColumn(''a'', ''b'')']}
  - <<: *term
    id: migration.danger-term.sequelize.rename-table
    title: Table renamed
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: renametable, added: '\.renameTable\s*\(', unless: 'schema\.'}
    examples: {path: migrations/1.js, match: ['q.renameTable(''a'', ''b'')'], pass: ['knex.schema.renameTable(''a'', ''b'')']}

  - <<: *term
    id: migration.danger-term.knex.drop-table
    title: Table dropped
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: drop, lines: 1, added: '(\bschema|\))\s*\.drop(Table|Schema)(IfExists)?\s*\('}
    examples:
      path: migrations/1.js
      match: ["knex.schema\n  .dropTableIfExists('a')"]
      pass: ["exports.down = function (knex) {\n  return knex.schema.dropTable('a')\n}"]
  - <<: *term
    id: migration.danger-term.knex.drop-column
    title: Column dropped
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: drop, added: '\.drop(Columns?|Timestamps)\s*\(', unless: 'queryRunner'}
    examples: {path: migrations/1.js, match: ['t.dropColumn(''a'')'], pass: ['queryRunner.dropColumn(''a'', ''b'')']}
  - <<: *term
    id: migration.danger-term.knex.drop-constraint
    title: Index or constraint dropped
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: drop, added: '\.drop(Foreign|Unique|Primary|Index)\s*\('}
    examples: {path: migrations/1.js, match: ['t.dropForeign(a)'], pass: ['t.foreign(a)']}
  - <<: *term
    id: migration.danger-term.knex.rename
    title: Table or column renamed
    match: {in: migration, path: '*.{js,ts,cjs,mjs}', keywords: rename, added: '\bschema\.renameTable\s*\(|\b(t|table)\.renameColumn\s*\('}
    examples: {path: migrations/1.js, match: ['t.renameColumn(''a'', ''b'')'], pass: ['t.string(''renamed'')']}
  - <<: *term
    id: migration.danger-term.knex.truncate
    title: Rows deleted
    match:
      in: migration
      path: '*.{js,ts,cjs,mjs}'
      keywords: [truncate, .del]
      added: '\.(truncate|del|delete|deleteMany)\s*\(\s*(\{\s*\}\s*)?\)'
    examples: {path: migrations/1.js, match: ['await knex(''a'').del()'], pass: ['cache.delete(key)']}

  - <<: *term
    id: migration.danger-term.other.delete-rows
    title: Rows or collection deleted
    match: {in: migration, keywords: [delete, destroy_all, .drop], added: '\.(delete|destroy)_all\b|(\.objects\.|DB::table\().*(\.|->)delete\(\)|\.bulkDelete\(|\.drop(Database)?\(\)|\.dropCollection\('}
    examples: {path: db/migrate/1.rb, match: ['User.delete_all'], pass: ['on_delete: :cascade']}
  - <<: *term
    id: migration.danger-term.other.drop
    title: Table or column dropped
    match:
      in: migration
      path: '*.{cs,go,rs,java,kt,exs,xml,yaml,yml}'
      keywords: [drop, remove]
      added: '(?i)\bdrop_?(table|column)\s*[(:]|<drop(Table|Column)\b|^\s*(drop(_if_exists)?\s+table\(|remove\s+:\w+)'
    examples:
      path: Migrations/1_A.cs
      match: ['migrationBuilder.DropColumn(']
      pass: ["void Down(MigrationBuilder b)\n{\n  b.DropTable(\"a\");\n}"]

  - id: migration.missing-down
    event: check
    category: database
    level: medium
    match:
      in: migration
      path: '*.{php,rb,js,ts,cjs,mjs}'
      status: added
      with: migration.danger-term.
      lacks: '\b(def|function|const|async)\s+(self\.)?down\b|\.down\b|\bdown["'']?\s*[:(=]'
    title: Destructive migration has no way back
    why: Without a down method, a failed release cannot return to the old schema.
    fix: Add a down method that restores the schema, or that refuses and says why.
    examples:
      path: db/migrate/1_a.rb
      match: ["def up\n  drop_table :a\nend"]
      pass: ["def up\n  drop_table :a\nend\ndef down\nend", "def up\n  create_table :a\nend"]

  - id: database.row-security-off
    event: check
    category: database
    level: high
    match:
      in: [migration, sql]
      keywords: [disable, 'true', grant]
      lines: 4
      added: '(?i)\bdisable\s+row\s+level\s+security|\bfor\s+(all|update|delete)\s+(to\s+(anon|public)\s+)?using\s*\(\s*true\s*\)|\bgrant\s+all\b[^;]*\bto\s+(anon|public)\b'
    title: Table opened to every client
    why: Where clients talk to the database directly, its policies are the only access control.
    fix: Keep row level security on, with a policy that names the owner of each row.
    examples:
      path: supabase/migrations/1.sql
      match: ['ALTER TABLE a DISABLE ROW LEVEL SECURITY;', 'create policy p on a for all using (true);']
      pass: ['ALTER TABLE a ENABLE ROW LEVEL SECURITY;', 'create policy p on a for select using (true);']
