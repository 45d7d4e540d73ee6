import { vocabulary } from "../../words/index.js";
import { en } from "./en.js";
import { fr } from "./fr.js";
import { nl } from "./nl.js";

export const { t, word } = vocabulary({ en, nl, fr });
