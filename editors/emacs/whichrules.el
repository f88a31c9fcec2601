;;; whichrules.el --- Connects Eglot to whichrules  -*- lexical-binding: t -*-

;;; Commentary:

;; Copy this into your init file, and run `M-x eglot' in a project.
;; Eglot runs one server for each buffer, so a language's own server comes first.

;;; Code:

(require 'eglot)

;; Rule documents go to whichrules.
(add-to-list 'eglot-server-programs '((markdown-mode gfm-mode) . ("whichrules" "lsp")))
;; So does any other file for which Eglot knows no server.
(add-to-list 'eglot-server-programs '((text-mode prog-mode) . ("whichrules" "lsp")) t)
;; Emacs has no mode of its own for Markdown.
(add-to-list 'auto-mode-alist '("\\.mdc?\\'" . text-mode) t)

(provide 'whichrules)
;;; whichrules.el ends here
