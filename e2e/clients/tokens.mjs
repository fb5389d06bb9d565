// Prints how many o200k_base tokens its argument has, or else its input.
import { readFileSync } from "node:fs";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

console.log(encode(process.argv[2] ?? readFileSync(0, "utf8")).length);
