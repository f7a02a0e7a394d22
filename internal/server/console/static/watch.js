// @ts-check
// All that GraphiQL's page needs of the console's scripts.
import { watchSession } from "./session.js";

watchSession();
