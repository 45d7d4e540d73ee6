// What other features put on the first screen, under its lists.

import { evenings } from "../evening/home.js";
import { luckLink } from "../luck/screen.js";
import { ratingsLink } from "../ratings/screen.js";
import { fileButton } from "../replay/file.js";

/** Each is called whenever the screen is drawn. @type {(() => Child)[]} */
export const MORE = [evenings, ratingsLink, luckLink, fileButton];
