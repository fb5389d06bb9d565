// Prints how many o200k_base tokens its argument has.
import { encode } from "gpt-tokenizer/encoding/o200k_base";

console.log(encode(process.argv[2]).length);
