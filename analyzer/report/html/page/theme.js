/* Light or dark: the reader's last choice, or else the system's. */
/* exported startTheme, switchTheme */
'use strict';

const THEME_KEY = 'clrace-theme';

/* A browser may refuse storage, as in a sandboxed frame. */
function useStorage(action) {
  try {
    return action(localStorage);
  } catch (refusal) {
    return null;
  }
}

function startTheme() {
  document.documentElement.dataset.theme = useStorage((storage) => storage.getItem(THEME_KEY)) ||
    (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
}

function switchTheme() {
  const {dataset} = document.documentElement;
  dataset.theme = dataset.theme === 'dark' ? 'light' : 'dark';
  useStorage((storage) => storage.setItem(THEME_KEY, dataset.theme));
}
