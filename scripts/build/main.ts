// The step of `npm run build` that writes all that runs. tsc only checks the types and writes their declarations.
import { writePreparedDatabase } from "./database.ts";
import { bundleProgram } from "./program.ts";
import { bundleWebApp } from "./web-app.ts";

await Promise.all([bundleProgram(), bundleWebApp()]);
await writePreparedDatabase();
