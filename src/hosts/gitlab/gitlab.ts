export { GitHub as GitLab } from "../github/github.ts";
