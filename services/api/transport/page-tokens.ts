import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes } from "node:crypto";
import type { Kysely } from "kysely";
import { invalidPageToken } from "../../../platform/database/pages.ts";
import type { ApiTables } from "../tables.ts";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** A list's cursor counts the rows of all teams, so unencrypted it would tell a team how busy the others are. */
export class PageTokens {
  readonly #db: Kysely<ApiTables>;
  #secret: string | undefined;

  constructor(db: Kysely<ApiTables>) {
    this.#db = db;
  }

  async seal(team: string, cursor: string): Promise<string> {
    const key = await this.#key(team);
    // Derived from the cursor, so that the same page always has the same token.
    const nonce = createHash("sha256").update(key).update(cursor).digest().subarray(0, NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce);
    const text = Buffer.concat([cipher.update(cursor), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), text]).toString("base64url");
  }

  async open(team: string, token: string): Promise<string> {
    const key = await this.#key(team);
    const bytes = Buffer.from(token, "base64url");
    try {
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      throw invalidPageToken();
    }
  }

  async #key(team: string): Promise<Buffer> {
    this.#secret ??= await this.#readSecret();
    return createHmac("sha256", this.#secret).update(team).digest();
  }

  /** The prepared database of a new data folder has none yet. */
  async #readSecret(): Promise<string> {
    const stored = this.#db.selectFrom("pageSecret").select("secret");
    const fresh = this.#db.selectNoFrom((row) => row.val(randomBytes(32).toString("hex")).as("secret"));
    await this.#db
      .insertInto("pageSecret")
      .expression(fresh.where((row) => row.not(row.exists(stored))))
      .execute();
    return (await stored.executeTakeFirstOrThrow()).secret;
  }
}
