// Stands in for asking production. The ignored file deployed-worker.txt holds the worker's version.
import { existsSync, readFileSync } from "node:fs";

const version = existsSync("deployed-worker.txt") ? Number(readFileSync("deployed-worker.txt", "utf8")) : 1;
console.log(`the deployed worker is version ${version}`);
process.exitCode = version >= 2 ? 0 : 1;
