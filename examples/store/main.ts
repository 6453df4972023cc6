import { playSale } from "./sale.ts";

const { STAMPEDE_URL = "http://127.0.0.1:8081", STAMPEDE_KEY } = process.env;
if (!STAMPEDE_KEY) throw new Error("Set STAMPEDE_KEY to an API key of the whole site. See docs/your-store.md");

const { sale, books, statement } = await playSale(STAMPEDE_URL, STAMPEDE_KEY);
console.log(`Sale ${sale}, in cents:`);
console.table({ "The store's books": books, "Stampede's statement": statement.elsewhere }, Object.keys(books));
