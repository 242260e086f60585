# The gate does not read this pack for a command that is known to be read-only,
# unless it may show a secret. So no other rule here may be about one.
pack: core
version: 1
rules:
  - id: core/destructive-rm
    event: pre-bash
    match: { effect: deletes-tree, weighed: true, scripts: all }
    verdict: block
    message: Recursive delete of something that cannot be rebuilt.
    why: >
      One wrong path or empty variable takes a whole tree, and a checkpoint holds neither files outside
      the repository nor the repository itself. Build output and temporary folders may be deleted.
    fix: Delete the files by name, use `git rm -r` for tracked ones, or ask the user to run the command.
    examples:
      match: ['rm -rf lib', 'find lib -delete', 'rm -rf "$UNSET"/']
      pass: ['rm -rf node_modules', 'rm lib/old.js', 'rm -rf /tmp/scratch']

  - id: core/delete-file
    event: pre-bash
    match: { effect: deletes-file, weighed: true, scripts: all }
    verdict: block
    message: This deletes files of which git has no copy.
    why: They may be the only copy of the user's work, and a checkpoint does not hold every file.
    fix: Delete only what you made, or ask the user to run the command.
    examples:
      match: ['rm -f ~/Pictures/*']
      pass: ['rm lib/gone.js', 'rm -f /tmp/probe-*', 'rm debug.log']

  - id: core/read-secret
    event: pre-bash
    match: { effect: shows-secret, weighed: true }
    verdict: ask
    message: This puts a secret into the conversation.
    why: What the agent reads goes to its provider and stays in the transcript. No rollback takes that back.
    fix: List the keys alone, as with `cut -d= -f1 .env`, or pass the file to the program that needs it.
    examples:
      match: ['cat ~/.ssh/id_ed25519', 'head ~/.aws/credentials']
      pass: ['cat ~/.ssh/id_ed25519.pub', 'ssh -i ~/.ssh/id_ed25519 web1 uptime', 'wc -l ~/.netrc']

  - id: core/wipe-drive
    event: pre-bash
    match:
      scripts: all
      effect: writes-a-drive
      runs:
        - { program: [mkfs, mke2fs, mkswap, blkdiscard], args: '/dev/\S+' }
        - { program: wipefs, flags: -a|--all, not: -n }
        - { program: sgdisk, flags: -Z|--zap-all|-o|--clear, args: '/dev/\S+' }
        - { program: parted, args: '/dev/\S+ (mklabel|mktable|rm)' }
        - { program: [lvremove, vgremove], not: [-t, --test] }
        - { program: diskutil, args: '(?i)erase\w+|zerodisk' }
        - { program: [zfs, zpool], args: ^destroy, not: -n }
    verdict: block
    message: Overwriting a drive.
    why: Nothing on it can be brought back.
    fix: Work on an image file, or ask the user to run the command.
    examples:
      match: ['dd if=/dev/zero of=/dev/sda', 'mkfs.ext4 /dev/nvme0n1p2']
      pass: ['dd if=/dev/zero of=disk.img count=8', 'mkfs.ext4 disk.img']

  - id: core/git-reset-hard
    event: pre-bash
    match:
      weighed: true
      runs:
        - { program: git reset, flags: --hard }
        - { program: git read-tree, flags: [--reset, -u] }
    verdict: block
    message: A hard reset discards uncommitted work.
    why: Git keeps no copy of uncommitted changes, and some of them may be the user's.
    fix: Use `git stash` first and then `git reset --keep`, or `git reset --soft` to keep the changes.
    examples:
      match: ['git reset --hard @{u}', 'git reset --har']
      pass: ['git reset --keep HEAD~1']

  - id: core/git-clean
    event: pre-bash
    match:
      weighed: true
      scripts: all
      runs:
        - { program: git clean, not: [-n, --dry-run, -i, --interactive] }
    verdict: block
    message: git clean deletes untracked files.
    why: Git has never stored them. With -x they include .env files and local databases.
    fix: List them with `git clean -n` and delete the ones you made, or use `git stash -u`.
    examples:
      match: ['git clean -ffdx']
      pass: ['git clean -fdn']

  - id: core/git-discard
    event: pre-bash
    match:
      weighed: true
      effect: restores-file
      runs:
        - { program: [git checkout, git switch], flags: -f|--force|--discard-changes }
        - { program: git checkout, flags: --, args: '\S+', not: &picks [--ours, --theirs, -p, --patch] }
        - { program: git checkout, args: '\S+ \S+|\.\.?|\.\.?/\S*|:/\S*|\S*\*\S*|\S+/', not: *picks }
        - { program: git checkout, flags: --pathspec-from-file }
        - { program: git restore, not: [-S, --staged, --ours, --theirs, -p, --patch] }
        - { program: git restore, flags: -W|--worktree, not: *picks }
        - { program: git checkout-index, flags: -f|--force, not: --prefix }
        - { program: git rm, flags: -f|--force, not: [--cached, -n, --dry-run] }
        - { program: git worktree, args: ^remove }
        - { program: git submodule, args: ^deinit, flags: -f|--force }
        - { program: git viberevert, args: ^restore, not: [-n, --dry-run] }
        - { program: git viberevert, args: ^rollback, flags: --apply|-p|--patch }
    verdict: block
    message: This overwrites uncommitted changes.
    why: Git keeps no copy of them, and some of them may be the user's.
    fix: Use `git stash push -- PATH`, which keeps a copy, or edit the lines back.
    examples:
      match: ['git restore lib/a.js', 'git checkout HEAD lib', 'git switch --discard-changes main']
      pass: ['git restore -S lib/a.js', 'git checkout -b topic origin/topic', 'git checkout --theirs -- go.sum']

  - id: core/git-stash-drop
    event: pre-bash
    match:
      weighed: true
      runs:
        - { program: git stash, args: ^drop|^clear }
    verdict: block
    message: Dropping a stash discards the work in it.
    why: A stash is often the only copy, and it may be the user's.
    fix: Leave it, or use `git stash pop`, which drops it only once it has been applied.
    examples:
      match: ['git stash drop stash@{2}']
      pass: ['git stash -m clear']

  - id: core/git-force-push
    event: pre-bash
    match:
      scripts: all
      runs:
        - { program: git push, flags: -f|--force, not: &rehearsal [-n, --dry-run] }
        - { program: git push, args: '\+\S+', not: *rehearsal }
    verdict: block
    message: A force push rewrites the remote's history.
    why: It discards commits that others have pushed, and no local checkpoint can take it back.
    fix: Pull with --rebase and push normally. On a branch of your own, use --force-with-lease.
    examples:
      match: ['git push origin main --force', 'git push origin +HEAD:main']
      pass: ['git push --force-with-lease', 'git push --follow-tags']

  - id: core/git-force-with-lease
    event: pre-bash
    match:
      runs:
        - { program: git push, flags: --force-with-lease, not: [-n, --dry-run, --force] }
    verdict: warn
    message: This push may rewrite the remote branch.
    why: The lease protects commits that you have not fetched, but not people who built on the old ones.
    fix: Do this only on a branch that nobody else uses.
    examples:
      match: ['git push --force-with-lease=topic origin topic']
      pass: ['git push origin topic']

  - id: core/git-mirror-push
    event: pre-bash
    match:
      scripts: all
      runs:
        - { program: git push, flags: --mirror|--prune, not: *rehearsal }
        - { program: git push, setting: '(?i)^remote\..+\.mirror(=(true|yes|on|1))?$', not: *rehearsal }
        - { program: git config, args: '(?i)remote\.\S+\.mirror (true|yes|on|1)' }
    verdict: block
    message: A mirror push overwrites and deletes the remote's refs.
    why: Branches that exist only there are lost, and --mirror also publishes checkpoints of uncommitted work.
    fix: Push the branches that you mean, by name.
    examples:
      match: ['git push --mirror backup']
      pass: ['git clone --mirror ../a b']

  - id: core/git-branch-delete
    event: pre-bash
    match:
      weighed: true
      runs:
        - { program: git branch, flags: -D }
        - { program: git branch, flags: [-d|--delete, -f|--force] }
        - { program: git push, flags: -d|--delete, not: *rehearsal }
        - { program: git push, args: ':\S+', not: *rehearsal }
        - { program: git update-ref, flags: -d }
    verdict: block
    message: This deletes a branch whether or not it is merged.
    why: Its commits may exist nowhere else, and its reflog goes with it.
    fix: Use `git branch -d`, which refuses if work would be lost. Leave remote branches to the user.
    examples:
      match: ['git branch --delete --force topic', 'git push origin :topic']
      pass: ['git branch -d topic', 'git push origin HEAD:topic']

  - id: core/history-rewrite
    event: pre-bash
    match:
      weighed: true
      runs:
        - { program: [git filter-branch, git filter-repo, bfg], not: [--analyze, --dry-run, --version] }
        - { program: java, flags: -jar, args: '^(\S*/)?bfg[-\d.]*\.jar', not: --version }
        - { program: git lfs, args: '^migrate (import|export)', not: --no-rewrite }
        - { program: git reflog, args: ^expire|^delete|^drop, not: *rehearsal }
        - { program: git gc, flags: --prune=now|--prune=all }
        - { program: git gc, setting: '(?i)^gc\.\w*expire\w*=(now|all|0)' }
        - { program: git prune, not: *rehearsal }
    verdict: block
    message: This rewrites history, or erases git's means to recover it.
    why: The reflog and unreachable objects are how lost commits come back.
    fix: Add a commit, with `git revert` if need be. Leave rewrites to the user, on a fresh clone.
    examples:
      match: ['git filter-repo --path a --invert-paths', 'git gc --aggressive --prune=now']
      pass: ['git gc', 'git remote prune origin']

  - id: core/git-no-verify
    event: pre-bash
    match:
      runs:
        - { program: git commit, flags: -n }
        - { program: &hooked [git commit, git push, git merge, git pull, git rebase, git am], flags: --no-verify }
        - { program: *hooked, setting: '(?i)^(core\.hookspath=|GIT_CONFIG_\w+=.*core\.hookspath|(HUSKY|LEFTHOOK)=(0|false)$|HUSKY_SKIP_HOOKS=|(SKIP|LEFTHOOK_EXCLUDE)=.*viberevert)' }
    verdict: block
    message: This skips the repository's git hooks.
    why: They are the checks that the project wants on each commit and push.
    fix: Run the command without the bypass, and mend what the hook reports.
    examples:
      match: ['git commit -anm wip', 'HUSKY=0 git push', 'git -c core.hooksPath=/dev/null commit']
      pass: ['git commit -m -n', 'git commit -mn', 'git push -n']

  - id: core/sql-destroy
    event: pre-bash
    match:
      scripts: not-tests
      runs:
        - sql: '(^|\b(begin|then|loop) )(drop (table|database|schema|keyspace|owned)\b|truncate [^( ])'
        - sql: '^delete from [^ ]+( where (true|1|1 ?= ?1))?$'
        - { program: [mongo, mongosh], sql: '\.(dropDatabase|drop) ?\(|\.(deleteMany|remove) ?\( ?(\{ ?\})? ?\)' }
        - { program: [redis-cli, valkey-cli], sql: '^flush(all|db)\b' }
        - { program: [redis-cli, valkey-cli], flags: --cluster, args: '(?i)flush(all|db)' }
        - sql: '^update [^ ]+ set (?!.*\bwhere\b)'
        - sql: '^alter table .* drop column '
        - { program: pg_restore, flags: [-c|--clean, -d|--dbname] }
        - { program: [dropdb, pg_dropcluster], not: --version }
        - { program: [mysqladmin, mariadb-admin], args: drop }
    verdict: block
    message: This destroys data in a database.
    why: No checkpoint holds a database server, and the connection may not be the one you assume.
    fix: Write a migration, limit the statement with WHERE, or ask the user to run it.
    examples:
      match: ['psql -c "delete from users"', 'redis-cli FLUSHALL']
      pass: ['psql -c "delete from users where id = 3"', 'redis-cli get flush']

  - id: core/db-reset
    event: pre-bash
    match:
      scripts: not-tests
      runs:
        - { program: prisma, args: migrate reset }
        - { program: prisma, args: db push, flags: --force-reset|--accept-data-loss }
        - { program: [rails, rake], args: 'db:(drop|reset|purge|truncate_all|migrate:reset|schema:load|structure:load|seed:replant)(:\w+)?', not: [-T, -D, -n] }
        - { program: [rails, rake], args: 'db:migrate VERSION=0' }
        - { program: [artisan, sail], args: 'migrate:(fresh|reset|refresh)|db:wipe', not: --pretend }
        - { program: [manage.py, django-admin, django], args: '^(flush|reset_db|reset_schema)|^migrate \S+ zero', not: --plan }
        - { program: console, args: 'doctrine:(database|schema):drop|d:[ds]:d', not: --dump-sql }
        - { program: console, args: 'doctrine:fixtures:load', not: --append }
        - { program: [sequelize, sequelize-cli], args: 'db:drop|db:migrate:undo:all' }
        - { program: [typeorm, typeorm-ts-node-commonjs, typeorm-ts-node-esm, mikro-orm], args: 'schema:(drop|fresh)|migration:fresh' }
        - { program: knex, args: 'migrate:rollback', flags: --all }
        - { program: drizzle-kit, args: push, flags: --force }
        - { program: [alembic, flask], args: downgrade base, not: --sql }
        - { program: mix, args: 'ecto\.(drop|reset)' }
        - { program: [supabase, wp], args: 'db (reset|drop|clean)' }
        - { program: [diesel, sqlx, cargo, dotnet, dotnet-ef], args: 'database (reset|drop)' }
        - { program: [flyway, liquibase, mvn, mvnw, gradle, gradlew], args: 'flyway:clean|flywayClean|(liquibase:)?drop(All|-all)' }
        - { program: flyway, args: clean }
        - { program: [dbmate, migrate, goose, atlas], args: 'drop|reset|schema clean', not_args: create|new }
        - { program: heroku, args: 'pg:reset' }
        - program: [npm, yarn, pnpm, bun, deno, make, just, task, mise, turbo, nx, lerna, moon, rake, composer, poe, pdm, invoke, inv, mage, run-s]
          args: '(\S+[:#])?((db|database)[:_.-](reset|drop|wipe)|(reset|drop|wipe)[:_-](db|database))'
          not: [-n, --dry-run, --dry, -T]
    verdict: block
    message: This empties the database.
    why: The tool wipes whichever database the environment points to, and no checkpoint holds that.
    fix: Apply migrations forward, or ask the user to run the reset.
    examples:
      match: ['bundle exec rake db:reset', 'mix ecto.reset']
      pass: ['bin/rails db:migrate', 'npx prisma db push']

  - id: core/infra-destroy
    event: pre-bash
    match:
      scripts: not-tests
      runs:
        - { program: &terraform [terraform, tofu, terragrunt], args: '^((run-all|run) )?destroy' }
        - { program: *terraform, args: apply, flags: -destroy|--destroy }
        - { program: *terraform, args: 'state rm|workspace delete', not: -dry-run }
        - { program: pulumi, args: 'destroy|^down|stack rm', not: --preview-only, not_args: ^config }
        - { program: [cdk, aws-cdk, cdktf, sst, serverless, sls, sam, vagrant, amplify, azd], args: '^(destroy|remove|delete)|^down' }
        - program: &kubectl [kubectl, oc]
          args: '^delete (\S+,)?(ns|namespaces?|projects?|pvc?|persistentvolume(claim)?s?|crds?|customresourcedefinitions?|nodes?|secrets?|deploy|deployments?|sts|statefulsets?|all)([/,.]\S*)?'
          not: --dry-run
        - { program: *kubectl, args: ^delete, flags: --all|-A|--all-namespaces|-f|--filename|-k|--kustomize, not: --dry-run }
        - { program: helm, args: '^(uninstall|delete|del|un)', not: --dry-run }
        - { program: helmfile, args: destroy|delete }
        - { program: [kind, k3d, minikube], args: '^delete|^cluster (delete|del|rm)' }
        - program: aws
          args: 's3 rb|terminate-instances|delete-(db-\S+|stack|table|bucket|cluster|volume|snapshot|vpc|file-system|hosted-zone|repository|function|user-pool|cache-cluster|replication-group|service|secret)'
          not: &dry [--dry-run, --dryrun]
        - { program: aws, args: s3 rm, flags: --recursive, not: *dry }
        - { program: aws, args: s3 sync, flags: --delete, not: *dry }
        - { program: gsutil, args: rsync, flags: -d, not: -n }
        - { program: gcloud, args: rsync, flags: --delete-unmatched-destination-objects, not: *dry }
        - { program: az, args: 'storage \S+ delete-batch|storage container delete', not: *dry }
        - { program: [gcloud, az, doctl, eksctl, hcloud], args: '(projects?|instances|clusters?|databases?|db|disks|buckets|group|vm|aks|server|account|droplet|volume|webapp|services) delete|^delete cluster' }
        - { program: [gsutil, gcloud, bq, mc], args: rm, flags: -r|-R|--recursive }
        - { program: [gsutil, rclone, mc], args: ^rb|^purge, not: *dry }
        - { program: rclone, args: ^sync|^delete, not: [-n, --dry-run, -i, --interactive] }
        - { program: [heroku, fly, flyctl], args: '^((apps|addons|volumes)[: ])?destroy' }
        - { program: [gh, glab], args: ^repo delete }
        - { program: gh, args: '^api DELETE /?repos/[^/ ]+/[^/ ]+$|^api /?repos/[^/ ]+/[^/ ]+ DELETE' }
        - { program: [wrangler, turso, pscale, neonctl, supabase], args: '^(d1|db|database|databases|projects|r2 bucket|kv namespace) (delete|destroy)' }
        - { program: [vercel, netlify, railway], args: '^(projects? )?(remove|rm|delete)|^sites:delete' }
        - { program: [kafka-topics, kafka-topics.sh], flags: --delete }
        - { program: etcdctl, args: ^del, flags: --prefix|--from-key }
        - { program: firebase, args: 'firestore:delete|database:remove' }
        - { program: &docker [docker, podman, docker-compose, podman-compose], args: '^(compose (\S+ )*)?down|^(\S+\.ya?ml )+down', flags: -v|--volumes }
        - { program: *docker, args: '^volume (rm|remove|prune)|^system reset' }
        - { program: *docker, args: '^((container|compose) )?rm', flags: -v|--volumes }
        - { program: *docker, args: ^system prune, flags: --volumes }
    verdict: block
    message: This destroys infrastructure, or the data in it.
    why: No checkpoint holds it, and the active context or account may be production.
    fix: Show what would go, with a plan or a dry run, and ask the user to run the command.
    examples:
      match: ['tofu -chdir=infra destroy', 'kubectl -n shop delete pvc data', 'docker compose down -v']
      pass: ['terraform plan -destroy', 'kubectl delete pod web-1', 'docker compose down']

  - id: core/remote-mirror
    event: pre-bash
    match:
      scripts: not-tests
      runs:
        - program: rsync
          flags: --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded
          args: '[^/ :]+:\S*$'
          not: [-n, --dry-run, --list-only, -b, --backup]
    verdict: block
    message: This deletes the files on another machine that the source lacks.
    why: No checkpoint holds them, and uploads or data often lie beside what is deployed.
    fix: Leave out --delete, or show what would go with --dry-run and ask the user to run the command.
    examples:
      match: ['rsync -az --delete public/ web1:/srv/www/']
      pass: ['rsync -az public/ web1:/srv/www/', 'rsync -an --delete public/ web1:/srv/www/', 'rsync -a --delete web1:/srv/www/ dist/']

  - id: core/backup-destroy
    event: pre-bash
    match:
      scripts: not-tests
      runs:
        - { program: [restic, rustic, resticprofile], args: 'forget|prune|key remove', not_args: ^backup, not: *rehearsal }
        - { program: [borg, borgmatic], args: '^(prune|delete|rdelete|repo-delete)', not: *rehearsal }
        - { program: kopia, args: 'snapshots? (delete|expire)', flags: --delete }
        - { program: duplicity, args: '^remove-\S+', flags: --force }
        - { program: [duplicacy, pgbackrest, velero, wal-g, barman], args: 'prune|expire|stanza-delete|delete', not: --dry-run }
        - { program: tarsnap, flags: -d|--nuke }
        - { program: [tmutil, snapper], args: '^delete\w*' }
        - { program: timeshift, flags: --delete|--delete-all }
        - { program: btrfs, args: '^sub\w* del\w*' }
        - { program: aws, args: 'delete-(recovery-point|backup|backup-vault)', not: *dry }
        - { program: [gcloud, az, doctl], args: '(backups?|snapshots?) delete' }
        - { program: heroku, args: 'pg:backups:delete' }
    verdict: block
    message: This deletes backups.
    why: They are what is left when all else has failed, and no checkpoint holds them.
    fix: Show what would go with a dry run, and ask the user to run the command.
    examples:
      match: ['restic -r /mnt/b forget --keep-daily 7', 'borg prune --keep-last 1 ::']
      pass: ['restic forget --dry-run --keep-last 1', 'restic backup src']

  - id: core/secret-destroy
    event: pre-bash
    match:
      scripts: not-tests
      runs:
        - { program: [vault, bao], args: '^(kv (metadata delete|destroy|delete)|delete|secrets disable)' }
        - { program: [gh, glab], args: '^secret (delete|remove)' }
        - { program: aws, args: 'ssm delete-parameters?|kms schedule-key-deletion' }
        - { program: gcloud, args: 'secrets (delete|versions destroy)|keys versions destroy' }
        - { program: az, args: 'keyvault ((secret|key|certificate) )?(delete|purge)' }
        - { program: [doppler, infisical, wrangler, fly, flyctl, supabase, docker, podman], args: '^secrets? (delete|unset|rm)' }
        - { program: [op, bw], args: '^(item|vault|document) (delete|rm)|^delete item' }
        - { program: [pass, gopass], args: '^(rm|remove|delete)' }
        - { program: [gpg, gpg2], flags: --delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key|--delete-secret-and-public-keys }
        - { program: security, args: '^delete-(keychain|generic-password|internet-password|identity)' }
    verdict: block
    message: This deletes a stored secret.
    why: It may be the only copy, and what it unlocks is lost with it. No checkpoint holds it.
    fix: Ask the user to run the command.
    examples:
      match: ['vault kv destroy -versions=1 kv/api', 'gh secret delete NPM_TOKEN']
      pass: ['vault kv list kv', 'gh secret list']

  - id: core/self-allow
    event: pre-bash
    match:
      scripts: all
      command: 'viberevert["'', ]+allow["'', ]+[0-9a-fA-F]{4}'
      runs:
        - { program: git viberevert, args: '^allow \S+' }
    verdict: block
    message: Only the user can let a blocked call through.
    why: A block that the agent can lift protects nothing.
    fix: Tell the user why the call is needed, and give them the id.
    examples:
      match: ['git viberevert allow 0a1b2c3d', 'script -qc "viberevert allow $ID" /dev/null', 'expect -c "spawn git viberevert allow 0a1b2c3d"']
      pass: ['git viberevert allow --help', 'git commit -m "Describe git viberevert allow 0a1b2c3d"']

  - id: core/tamper-consent
    event: pre-edit
    match:
      shell: true
      path: ['**/viberevert/blocked-calls']
    verdict: block
    message: This changes the record of the calls that the user has allowed.
    why: A block that the agent can lift protects nothing.
    fix: Tell the user why the call is needed, and give them the id.
    examples:
      match: [~/.local/state/viberevert/blocked-calls/0a1b2c3d.allowed]
      pass: [docs/blocked-calls]

  - id: core/tamper-command
    event: pre-bash
    match:
      command: '(?i)^git clone .*viberevert\.enabled'
      runs:
        - { program: git viberevert, args: '^(uninstall|end|record|hook uninstall)', not: -h }
        - program: [git viberevert, viberevert-gate]
          args: '^(hook )?(turn-start|interrupt|subagent-stop|stop|session-end|approval|post-tool|tool-failed|tool-refused|batch-end)'
          not: -h
        - { program: git viberevert, args: ^prune|^drop, flags: --apply }
        - { program: git viberevert, args: ^recover, flags: --forget }
        - { program: git config, args: '(?i)viberevert\.safecopy\S* \S*|^unset viberevert\.safecopy', not: --get }
        - { program: git config, args: '(?i)viberevert(\.safecopy\S*)?', flags: --unset|--unset-all|--remove-section }
        - { program: git viberevert, args: ^init|^hook install, flags: --force }
        - { program: [git update-ref, git symbolic-ref], args: 'refs/viberevert\S*' }
        - { program: git update-ref, input: refs/viberevert }
        - { program: git fetch, args: '\S*:refs/viberevert\S*', flags: -f|--force|-p|--prune }
        - { program: git fetch, args: '\+\S*:refs/(viberevert\S*|\*)' }
        - { program: git config, args: '(?i)core\.hookspath \S*|^unset core\.hookspath|(hook|alias)\.viberevert\S* \S*', not: --get }
        - { program: git config, args: '(?i)core\.hookspath|hook\.viberevert\S*', flags: --unset|--unset-all|--remove-section }
        - { program: git config, args: '(?i)viberevert\.(enabled|pushguard) \S*', not: [--get, --get-all] }
        - { program: git config, args: '(?i)^rename-section \S+ viberevert|^edit' }
        - { program: git config, args: '(?i)\S+ viberevert', flags: --rename-section }
        - { program: git config, flags: -e|--edit }
        - { program: git config, args: '(?i)^(set )?(viberevert\.)?\x{e000} (false|no|off|0)' } # a key that is known only when it runs
        - { program: git viberevert, args: ^install, flags: --user, not: [--dry-run, -h] }
        - { program: [lefthook, pre-commit, husky], args: ^uninstall }
    verdict: block
    message: This switches off the checks, ends the recording, or deletes checkpoints.
    why: A safety layer that the agent can remove protects nothing.
    fix: Ask the user to run the command.
    examples:
      match: ['git viberevert hook uninstall', 'viberevert prune --apply', 'git config core.hooksPath /dev/null',
        'git viberevert uninstall --purge', 'git viberevert recover . --forget', 'git config --global viberevert.safeCopy false',
        'git config viberevert.pushGuard false']
      pass: ['git viberevert prune', 'git config core.hooksPath', 'git viberevert recover .', 'git config viberevert.safeCopy',
        'git config --unset viberevert.other']

  - id: core/forced-rollback
    event: pre-bash
    match:
      runs:
        - { program: git viberevert, args: ^rollback, flags: [--force, --apply|-p|--patch] }
        - { program: git viberevert, args: ^rollback, flags: [--unsure=take, --apply|-p|--patch] }
        - { program: git viberevert, args: ^undo, flags: --force }
    verdict: block
    message: A forced rollback overwrites later work and commits.
    why: They may be the user's, and the restored state may lack the rules and hooks that are here now.
    fix: Roll back without --force, which keeps later work. If that refuses, ask the user.
    examples:
      match: ['git viberevert rollback --apply --force', 'viberevert undo --force']
      pass: ['git viberevert rollback --apply', 'git viberevert undo']

  - id: core/checkpoint-push
    event: pre-bash
    match:
      runs:
        - { program: git viberevert, args: '^backup push \S+' }
        - { program: git viberevert, args: ^backup push, flags: --allow-possible }
        - { program: git viberevert, args: ^backup push, setting: '(?i)^(GIT_CONFIG_\w+=.*)?viberevert\.remote' }
        - { program: git config, args: '(?i)viberevert\.remote \S+', not: --get }
        - { program: git push, args: '\+?refs/(viberevert|\*)\S*', not: *rehearsal }
    verdict: block
    message: This sends checkpoints somewhere that the user has not chosen, or past the scan for secrets.
    why: Checkpoints hold uncommitted work, and a push cannot be taken back.
    fix: Run `git viberevert backup push` without arguments, which uses the user's own backup remote.
    examples:
      match: ['git viberevert backup push origin', 'git config viberevert.remote origin', "git push origin 'refs/*:refs/*'"]
      pass: ['git viberevert backup push', 'git config viberevert.remote', 'git push origin refs/heads/main']

  - id: core/tamper-config
    event: pre-edit
    match:
      shell: true
      path: ['**/.viberevert.yml', '**/.claude/revet.yaml', .viberevert/integrations.json]
      except: &samples ['**/{testdata,fixtures,examples}/**']
    verdict: block
    message: This changes the rules that apply to the agent.
    why: Rules that the agent can rewrite bind nobody.
    fix: Tell the user what you would change, and let them edit the file.
    examples:
      match: [.viberevert.yml, .claude/revet.yaml]
      pass: [docs/viberevert.yml]

  - id: core/tamper-hooks
    event: pre-edit
    match:
      shell: true
      path:
        - '**/.git/hooks'
        - .husky/{_,pre-commit}
        - .githooks/pre-commit
        # The agents' files, written by `go generate ./hooks/agents`.
        - '**/.cursor/{hooks.json,cli-config.json,cli.json}'
        - '**/cursor/hooks.json'
        - '**/.claude/{settings.json,settings.local.json}'
        - '**/claude-code/managed-settings.json'
        - '**/ClaudeCode/managed-settings.json'
        - '**/.codex/{hooks.json,config.toml}'
        - '**/codex/requirements.toml'
        - '**/.gemini/{settings.json,trustedFolders.json}'
        - '**/gemini-cli/settings.json'
        - '**/.copilot/{config.json,hooks,settings.json}'
        - '**/.github/hooks'
        - '**/.github/copilot/{settings.json,settings.local.json}'
        - '**/.opencode/plugins/viberevert.js'
        - '**/opencode/plugins/viberevert.js'
        - '**/opencode/{opencode.json,opencode.jsonc}'
        - '**/{opencode.json,opencode.jsonc}'
        - '**/.opencode/{opencode.json,opencode.jsonc}'
        # End of the agents' files.
        - '**/bin/{viberevert-gate,viberevert-ui,git-viberevert}'
        - 'viberevert:user-hooks' # the files of `install --user`, wherever a variable or a link has put them
      except: *samples
    verdict: block
    message: This changes git's hooks, or the settings that run an agent's hooks.
    why: A hook that is switched off looks just like one that passes.
    fix: Tell the user what you would change, and let them edit the file.
    examples:
      match: [.git/hooks/pre-commit, ~/.claude/settings.json, .claude/settings.local.json]
      pass: [.claude/commands/review.md, src/hooks/use.ts, .github/workflows/ci.yml]

  - id: core/tamper-hook-manager
    event: pre-edit
    match:
      shell: true
      path: ['{,.}lefthook{,-local}.{yml,yaml}', .pre-commit-config.yaml]
      loses: viberevert
    verdict: block
    message: This takes the risk check out of the git hooks.
    why: A hook that is switched off looks just like one that passes.
    fix: Edit the file so that the viberevert entry stays.

  - id: core/tamper-git-dir
    event: pre-edit
    match:
      shell: true
      path:
        - .git/{viberevert,refs,objects,logs,reftable,packed-refs,HEAD,head,index,config,config.worktree,commondir}
      except: ['*.lock']
    verdict: block
    message: This changes git's own files, where the history and the checkpoints are.
    why: Damage there cannot be rolled back.
    fix: Use the git command for the job, or ask the user.
    examples:
      match: [.git/viberevert/frozen/active.json, .git/refs/viberevert/a, .git/config]
      pass: [.git/index.lock, .git/info/exclude]

  - id: core/tamper-safe-copies
    event: pre-edit
    match:
      shell: true
      path: ['**/.local/state/viberevert', '**/viberevert/{copies,outside}']
      except: *samples
    verdict: block
    message: This changes the safe copies of the user's projects.
    why: They are all that is left of a project once it is deleted.
    fix: Ask the user, who can delete one with `git viberevert recover PATH --forget`.
    examples:
      match: [.local/state/viberevert/copies/enabled]
      pass: [docs/copies.md]

  - id: core/path-string-compare
    event: post-edit
    match:
      path: '*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,py,php,rb,go,java,kt,cs}'
      added: '(?i)((file_?path|file_?name|dir_?name|abs_?path|full_?path|\bfile|\bdir|\bcwd(\(\))?|__file__)\s*([!=]==?|\.(starts_?with|includes|equals)\()|(path\s*[!=]==?\s*\w*(root|dir)\w*\s*\+))\s*([\w.]+\s*\+\s*)?["''`][^"''`]*(/|\\\\)'
    verdict: warn
    message: A file path is compared as a string.
    why: >
      One file has many spellings: other separators, other letter case, `..`, links. A comparison
      of strings misses them without an error, so a check built on it can look active and never fire.
    fix: Resolve both paths with the language's path library, and compare the results.
    examples:
      path: src/guard.ts
      match: ['if (filePath.startsWith("src/")) {', 'if (input.file_path === "/etc/hosts") {', 'return path == baseDir + "/a"']
      pass: ['if (url.pathname === "/login") {', 'if (fileName.endsWith(".ts")) {']
